"""A captured place as it is drawn: coloured Gaussians, thinned where there are too many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

_NEAR_M = 4.0  # about a camera's distance: whatever is nearer the middle is seen alike
_MOST_GROWTH = 4.0


@dataclass(frozen=True)
class Gaussians:
    """N of them, in the world."""

    centre_m: NDArray[np.float32]  # [N, 3]
    covariance_m2: NDArray[np.float32]  # [N, 3, 3]
    rgb: NDArray[np.uint8]  # [N, 3]
    opacity: NDArray[np.float32]  # [N], from 0 to 1

    @cached_property
    def reach_m(self) -> NDArray[np.float32]:
        """[N]: no less than the standard deviation in any direction."""
        return np.sqrt(np.einsum("nii->n", self.covariance_m2))


def gaussians_from(
    centre_m: np.ndarray,
    scale_m: np.ndarray,
    rotation: np.ndarray,
    rgb: np.ndarray,
    opacity: np.ndarray,
    most: int,
) -> Gaussians:
    """From [N, 3], standard deviations [N, 3], [N, 4], colours from 0 to 1 [N, 3], and [N].

    Of more than `most`, each is kept by a chance that goes with how large it looks from about the
    origin. Small ones that stay are widened to cover for the rest, or surfaces would have holes.
    """
    if len(centre_m) > most:
        thinnest_m = scale_m.min(axis=1).clip(1e-9)
        away_m2 = np.einsum("ni,ni->n", centre_m, centre_m) + _NEAR_M**2
        looks = (opacity * scale_m.prod(axis=1) / (thinnest_m * away_m2)).clip(1e-30)
        priority = looks / (1.0 - np.random.default_rng(0).random(len(looks)))
        order = np.argpartition(-priority, most)
        kept = np.sort(order[:most])
        growth = np.sqrt(priority[order[most]] / looks[kept]).clip(1.0, _MOST_GROWTH)
        centre_m, scale_m, rotation, rgb, opacity = (
            part[kept] for part in (centre_m, scale_m, rotation, rgb, opacity)
        )
        is_thickness = np.arange(3) == scale_m.argmin(axis=1)[:, None]
        scale_m = np.where(is_thickness, scale_m, scale_m * growth[:, None])
    turns = Rotation.from_quat(rotation, scalar_first=True).as_matrix()
    axes_m = (turns * scale_m[:, None]).astype(np.float32)
    return Gaussians(
        centre_m.astype(np.float32),
        axes_m @ axes_m.swapaxes(1, 2),
        np.rint(255.0 * rgb.clip(0.0, 1.0)).astype(np.uint8),
        opacity.astype(np.float32),
    )
