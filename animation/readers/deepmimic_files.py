"""DeepMimic's JSON files, which are in metres and radians, with X forward, Y up and Z right."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_pascal
from scipy.spatial.transform import Rotation

from animation.errors import InputError
from animation.files.text import read_text
from animation.files.tree import Tree
from animation.files.validation import validate
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_MAGNITUDE
from animation.readers.source import Skeleton

SUFFIXES = (".txt", ".json")
_MOST_BYTES = 64 * 2**20  # half an hour at 60 frames a second
_MOST_DESCRIPTION_BYTES = 2_000_000
# DeepMimic's parser allows comments. Strings are matched too, so that none is taken for one.
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_NUMBERS_IN_A_FRAME = {"none": 4, "spherical": 4, "revolute": 1, "fixed": 0}

Number = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Amount = Annotated[float, Field(ge=0.0, le=MAX_MAGNITUDE)]


class _Entry(BaseModel):
    """Keys that Footwork has no use for are passed over. Defaults are DeepMimic's."""

    model_config = ConfigDict(alias_generator=to_pascal, allow_inf_nan=False)


Document = TypeVar("Document", bound=_Entry)


class _Attached(_Entry):
    attach_x: Number = 0.0
    attach_y: Number = 0.0
    attach_z: Number = 0.0
    attach_theta_x: Number = 0.0
    attach_theta_y: Number = 0.0
    attach_theta_z: Number = 0.0

    @property
    def place_m(self) -> Array:
        return np.array([self.attach_x, self.attach_y, self.attach_z])

    @property
    def turn(self) -> Array:
        """[4]: about the fixed X, then Y, then Z."""
        angles_rad = [self.attach_theta_x, self.attach_theta_y, self.attach_theta_z]
        return Rotation.from_euler("xyz", angles_rad).as_quat(scalar_first=True)


class JointEntry(_Attached):
    """Placed in its parent joint's frame. A revolute one turns about its own Z."""

    name: str = Field(min_length=1)
    type: Literal["none", "spherical", "revolute", "fixed"]
    parent: int
    lim_low0: Number = 1.0  # above the high limit, it means that there is none
    lim_high0: Number = 0.0
    torque_lim: Amount = 0.0
    is_end_effector: bool = False


class BodyEntry(_Attached):
    """Centred on its place in its joint's frame. A capsule or a cylinder lies along its own Y."""

    shape: Literal["sphere", "capsule", "cylinder", "box"]
    mass: float = Field(gt=0.0, le=MAX_MAGNITUDE)
    param0: float = Field(gt=0.0, le=MAX_MAGNITUDE)  # the diameter, or a box's side along X
    param1: Amount = 0.0  # the length of the straight part, or the side along Y
    param2: Amount = 0.0

    @model_validator(mode="after")
    def _has_volume(self) -> Self:
        if self.shape == "box" and not (self.param1 and self.param2):
            raise ValueError("a box needs its three sides, Param0, Param1 and Param2, above 0")
        return self


class _Joints(_Entry):
    joints: list[JointEntry] = Field(min_length=2)

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        if self.joints[0].parent != -1:
            raise ValueError("the first joint is the root, and its Parent must be -1")
        seen = {self.joints[0].name}
        for index, joint in enumerate(self.joints[1:], start=1):
            if not 0 <= joint.parent < index:
                raise ValueError(f"'{joint.name}' needs a Parent that is listed before it")
            if joint.type == "none":
                raise ValueError(f"'{joint.name}' needs the Type spherical, revolute or fixed")
            if joint.name in seen:
                raise ValueError(f"two joints are named '{joint.name}'; rename one")
            seen.add(joint.name)
        if all(joint.type == "fixed" for joint in self.joints[1:]):
            raise ValueError("a character needs at least one joint that is not fixed")
        return self


class CharacterFile(_Entry):
    skeleton: _Joints
    body_defs: list[BodyEntry]

    @model_validator(mode="after")
    def _has_a_body_for_each_joint(self) -> Self:
        if len(self.body_defs) != len(self.skeleton.joints):
            raise ValueError(
                f"it has {len(self.skeleton.joints)} Joints and {len(self.body_defs)} BodyDefs. "
                "Give each joint one body, in the same order"
            )
        return self

    @property
    def widths(self) -> tuple[int, ...]:
        """How many numbers of a motion's frame each joint's rotation takes."""
        return 4, *(_NUMBERS_IN_A_FRAME[joint.type] for joint in self.skeleton.joints[1:])

    def as_skeleton(self) -> Skeleton:
        """DeepMimic too puts the root at the origin, wherever the file attaches it."""
        joints = self.skeleton.joints
        return Skeleton(
            tuple(joint.name for joint in joints),
            tuple(joint.parent for joint in joints),
            np.array([np.zeros(3), *(joint.place_m for joint in joints[1:])]),
            np.array([joint.turn for joint in joints]),
        )


class _Gains(_Entry):
    kp: Amount
    kd: Amount


class ControllerFile(_Entry):
    gains: list[_Gains] = Field(alias="PDControllers")  # in the order of the joints


def kind_of(path: Path) -> Literal["character", "motion"] | None:
    """Told from its keys, so that a damaged file is still refused in DeepMimic's terms."""
    if path.suffix.lower() not in SUFFIXES:
        return None
    key = re.search(r'"(Skeleton|BodyDefs|Frames)"\s*:', read_text(path, _MOST_BYTES), re.I)
    return key and ("motion" if key[1].lower() == "frames" else "character")


def read_as(path: Path, model: type[Document]) -> Document:
    kind = "character" if model is CharacterFile else "controller"
    document = read_json(path, kind, _MOST_DESCRIPTION_BYTES)
    try:
        return validate(Tree.of(document, str(path)), model)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a DeepMimic {kind}.") from None


def read_json(path: Path, kind: str, most_bytes: int = _MOST_BYTES) -> Any:
    """Every number is a float."""
    text = read_text(path, most_bytes)
    if "/" in text:
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    text = text.rstrip()
    if text.lstrip().upper().startswith("HIERARCHY"):
        raise InputError(f"{path} holds BVH. Rename it to end in .bvh.")
    try:
        return json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        cut_off = text.lstrip().startswith("{") and not text.endswith("}")
        problem = "the file is cut off" if cut_off else f"this is not valid JSON ({error.msg})"
        raise InputError(
            f"{path}, line {error.lineno}: {problem}. This {path.suffix} file must be a whole "
            f"DeepMimic {kind}: correct the line, or get the file again."
        ) from None
    except RecursionError:
        return None


def companion(path: Path, folder: str, stems: list[str]) -> Path | None:
    """The first of `stems` that is beside `path`, or in `folder` as DeepMimic lays its data out."""
    places = (path.parent, path.absolute().parent.parent / folder)
    files = {
        file.name.lower(): file
        for place in reversed(places)
        for file in sorted(place.glob("*"))
        if file.suffix.lower() in SUFFIXES
    }
    names = (f"{stem}{suffix}".lower() for stem in stems for suffix in SUFFIXES)
    return next((files[name] for name in names if name in files), None)
