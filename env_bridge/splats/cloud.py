"""A cloud of Gaussians, and what every reader needs to make one."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

Floats = NDArray[np.float32]

MOST_SPLATS = 50_000_000
CUT_OFF = "it is cut off or damaged. Copy or export it again."
# Real captures pack to ten bytes a splat or more. Only a small one may claim less than one.
_HARMLESS_SPLATS = 1_000_000
_SH_0 = 0.28209479177387814
_FARTHEST = 1e12  # beyond this, squares overflow


@dataclass(frozen=True, eq=False)
class Splats:
    """In a file's own units and axes, or in a scene's metres. Colour is the same from all sides."""

    positions: Floats  # [N, 3]
    rotations: Floats  # [N, 4]: w, x, y, z, of length 1
    scales: Floats  # [N, 3]: standard deviations along its own axes
    colours: Floats  # [N, 3]: red, green and blue, from 0 to 1
    opacities: Floats  # [N], from 0 to 1

    @classmethod
    def checked(cls, **parts: np.ndarray) -> "Splats":
        """From a reader's arrays. Rotations may have any length, and colours may overshoot."""
        for name, values in parts.items():
            check_finite(name, values)
        own = {name: np.ascontiguousarray(values, np.float32) for name, values in parts.items()}
        length = np.linalg.norm(own["rotations"], axis=1, keepdims=True)
        own["rotations"] = own["rotations"] / np.maximum(length, 1e-20)
        own["rotations"][length[:, 0] < 1e-20] = quat.IDENTITY
        return cls(**own | {name: own[name].clip(0.0, 1.0) for name in ("colours", "opacities")})

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, which: np.ndarray | slice) -> "Splats":
        return Splats(**{name: values[which] for name, values in self.arrays().items()})

    def arrays(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def covariances(self) -> Floats:
        """[N, 3, 3]."""
        axes = quat.to_matrix(self.rotations.astype(float)) * self.scales[:, None, :]
        return (axes @ axes.mT).astype(np.float32)

    def moved(self, origin: Array, turn: Array, scale: float = 1.0) -> "Splats":
        """With `origin` [3] brought to zero, and then turned by `turn` [4] and scaled."""
        matrix = (scale * quat.to_matrix(turn)).astype(np.float32)
        product = quat.multiply(turn, np.eye(4)).astype(np.float32)  # it is linear in the second
        return Splats(
            (self.positions - origin.astype(np.float32)) @ matrix.T,
            self.rotations @ product,
            self.scales * np.float32(scale),
            self.colours,
            self.opacities,
        )


def check_finite(name: str, values: np.ndarray) -> None:
    if not (is_fine := np.abs(values) < _FARTHEST).all():
        bad = np.flatnonzero(~is_fine.reshape(len(values), -1).all(axis=1))
        raise InputError(
            f"{len(bad):,} of its {name} are not finite, or absurdly large, first at splat "
            f"{bad[0]:,}. Remove them, as with 'splat-transform --filter-nan'."
        )


def check_count(count: int, file_bytes: int) -> None:
    """Before any memory is set aside for what a header claims."""
    if count < 1:
        raise InputError("it holds no splats. Export it again.")
    if count > MOST_SPLATS:
        raise InputError(
            f"it claims {count:,} splats, and the most is {MOST_SPLATS:,}. If it is not damaged, "
            "export a part of it, or a lower level of detail."
        )
    if count > max(_HARMLESS_SPLATS, file_bytes):
        raise InputError(f"it claims {count:,} splats in only {file_bytes:,} bytes, so {CUT_OFF}")


def colours_from_harmonics(first: np.ndarray) -> np.ndarray:
    """From the constant term [N, 3] of the spherical harmonics."""
    return 0.5 + _SH_0 * first


def from_smallest_three(three: np.ndarray, largest: np.ndarray) -> Floats:
    """[N, 4], from the other components [N, 3] in order, times √2, and the index [N] left out."""
    three = three * np.float32(np.sqrt(0.5))
    is_largest = np.arange(4) == largest[:, None]
    whole = np.empty((len(three), 4), np.float32)
    whole[is_largest], whole[~is_largest] = last_component(three), three.ravel()
    return whole


def last_component(three: np.ndarray) -> np.ndarray:
    """[N]: what brings three components [N, 3] of a rotation to length 1."""
    return np.sqrt(np.maximum(1.0 - np.square(three).sum(axis=1), 0.0))
