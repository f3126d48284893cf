"""A captured place, levelled and in metres, and the file that keeps it."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from animation.errors import InputError
from animation.files.atomic import write_atomically
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.splats.cloud import CUT_OFF, Splats, check_count, check_finite
from env_bridge.splats.formats import find_capture, read_splats, usual_up
from env_bridge.splats.levelling import find_ground, solid_points
from env_bridge.splats.options import SceneOptions, Up
from env_bridge.splats.sog import META
from env_bridge.splats.surface import measure_field
from env_bridge.terrain.height_field import HeightField

SCENE_SUFFIX = ".scene"
_VERSION_KEY, _VERSION = "footwork_scene", "1"
_SHAPES = {"positions": (3,), "rotations": (4,), "scales": (3,), "colours": (3,), "opacities": ()}
_STRAYS = 0.002  # the share of the ground's points that may lie beyond each of its sides
_AS_IT_IS = SceneOptions()


@dataclass(frozen=True, eq=False)
class Scene:
    """Z is up, the ground is at z = 0, and characters start at the origin, facing +X."""

    name: str
    splats: Splats
    field: HeightField | None  # None: the plane z = 0 collides
    up: Up  # in the capture
    tilt_deg: float  # how far the capture was off level
    scale: float  # metres for each of the capture's units
    ground_size_m: tuple[float, float]
    roughness_m: float  # how far the captured ground is from the plane, as a root mean square

    def heights_m(self, points_m: Array) -> Array:
        """[...]: of the ground that collides, under points [..., 3]."""
        if self.field is None:
            return np.zeros(points_m.shape[:-1])
        return self.field.at(points_m[..., 0], points_m[..., 1])

    def summary(self) -> dict[str, Any]:
        return {
            "splats": len(self.splats),
            "up": self.up,
            "tilt_deg": round(self.tilt_deg, 3),
            "scale": float(f"{self.scale:.6g}"),
            "ground_size_m": [round(side_m, 3) for side_m in self.ground_size_m],
            "roughness_cm": round(100.0 * self.roughness_m, 2),
            "collision": "heightfield" if self.field else "plane",
        }


class _Facts(BaseModel):
    """What a scene's file holds beside its arrays."""

    model_config = ConfigDict(allow_inf_nan=False)

    up: Up
    tilt_deg: float
    scale: float
    ground_size_m: tuple[float, float]
    roughness_m: float
    corner_m: tuple[float, float] = (0.0, 0.0)
    cell_m: float = Field(default=1.0, ge=0.01, le=1e4)


def open_scene(path: str | Path, options: SceneOptions = _AS_IT_IS) -> Scene:
    """From a scene's file, a splat or a catalogue name. Options level a scene's file anew."""
    file = find_capture(str(path))
    plain = SceneOptions(**options.model_dump(include=set(SceneOptions.model_fields)))
    status = file.stat()
    return _opened(file, plain, (file.resolve(), status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=1)  # practice, exams and the viewer each ask for it
def _opened(file: Path, options: SceneOptions, _edition: object) -> Scene:
    name = name_of(file)
    if file.suffix.lower() != SCENE_SUFFIX:
        return level(name, read_splats(file), options, usual_up(file))
    try:
        scene = _read_scene(file)
    except InputError as error:
        raise InputError(f"{file} cannot be read: {error}") from None
    if options == _AS_IT_IS:
        return scene
    collision = options.collision or scene.summary()["collision"]
    kept = {"up": options.up or "z", "collision": collision}
    return level(name, scene.splats, options.model_copy(update=kept))


def name_of(file: Path) -> str:
    return file.resolve().parent.name if file.name == META else file.stem


def level(name: str, splats: Splats, options: SceneOptions = _AS_IT_IS, usual: Up = "-y") -> Scene:
    """`usual` is the up axis of the capture's format."""
    try:
        plane = find_ground(solid_points(splats), options.up, usual)
    except InputError as error:
        raise InputError(f"No ground was found in '{name}': {error}") from None
    flat = quat.rotate(plane.turn, plane.points - plane.middle)
    low, high = _corners(flat)
    scale = options.size_m / float((high - low).max()) if options.size_m else 1.0
    if options.known_length:
        scale = options.known_length[1] / options.known_length[0]
    start = np.r_[(low + high) / 2 + np.array(options.start_m) / scale, 0.0]
    facing = quat.from_yaw(-np.radians(options.facing_deg))
    origin = plane.middle + quat.rotate(quat.inverse(plane.turn), start)
    levelled = splats.moved(origin, quat.multiply(facing, plane.turn), scale)
    field = None
    if options.collision == "heightfield":
        low_m, high_m = _corners(scale * quat.rotate(facing, flat - start))
        field = measure_field(solid_points(levelled), low_m, high_m, scale * plane.thickness)
    x_m, y_m = (scale * (high - low)).tolist()
    return Scene(
        name, levelled, field, plane.up, plane.tilt_deg, scale, (x_m, y_m), scale * plane.roughness
    )


def _corners(points: Array) -> Array:
    """[2, 2]: the least x and y of points [n, 3], and the greatest."""
    return np.quantile(points[:, :2], [_STRAYS, 1.0 - _STRAYS], axis=0)


def write_scene(scene: Scene, path: Path) -> None:
    arrays, field = scene.splats.arrays(), scene.field
    if field:
        arrays["heights_m"] = field.heights_m.astype(np.float32)
    facts = _Facts.model_validate(vars(scene) | (vars(field) if field else {}))
    about = {_VERSION_KEY: _VERSION, "facts": facts.model_dump_json()}
    arrays = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
    write_atomically(path, safetensors.numpy.save(arrays, about))


def _read_scene(path: Path) -> Scene:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            about, names = file.metadata() or {}, file.keys()
            if (version := about[_VERSION_KEY]) != _VERSION:
                raise InputError(
                    f"it is a scene of version {version}, and only {_VERSION} is known. Update "
                    "Footwork, or make it again with 'footwork scene'."
                )
            facts = _Facts.model_validate_json(about["facts"])
            arrays = {name: file.get_tensor(name) for name in _SHAPES}
            heights_m = file.get_tensor("heights_m") if "heights_m" in names else None
    except (safetensors.SafetensorError, KeyError, TypeError, ValidationError):
        raise InputError(f"it is not a scene that 'footwork scene' wrote, or {CUT_OFF}") from None
    check_count(count := arrays["opacities"].size, path.stat().st_size)
    if any(arrays[name].shape != (count, *shape) for name, shape in _SHAPES.items()):
        raise InputError(CUT_OFF)
    field = None
    if heights_m is not None:
        if heights_m.ndim != 2 or min(heights_m.shape) < 2:
            raise InputError(CUT_OFF)
        check_finite("heights", heights_m)
        field = HeightField(heights_m.astype(float), facts.corner_m, facts.cell_m)
    rest = facts.model_dump(exclude={"corner_m", "cell_m"})
    return Scene(path.stem, Splats.checked(**arrays), field, **rest)
