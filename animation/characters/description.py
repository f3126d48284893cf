"""A character as data. Every engine builds its ragdoll from this description."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from animation.errors import suggest

Vector = tuple[float, float, float]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Sphere(_Part):
    kind: Literal["sphere"] = "sphere"
    centre_m: Vector = (0.0, 0.0, 0.0)
    radius_m: PositiveFloat


class Capsule(_Part):
    """`from_m` and `to_m` are the centres of the two end caps."""

    kind: Literal["capsule"] = "capsule"
    from_m: Vector
    to_m: Vector
    radius_m: PositiveFloat

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.from_m == self.to_m:
            raise ValueError("a capsule's ends must differ; use a sphere instead")
        return self


class Box(_Part):
    """Aligned with its body. `size_m` holds whole side lengths."""

    kind: Literal["box"] = "box"
    centre_m: Vector = (0.0, 0.0, 0.0)
    size_m: tuple[PositiveFloat, PositiveFloat, PositiveFloat]


Shape = Annotated[Sphere | Capsule | Box, Field(discriminator="kind")]


class Joint(_Part):
    """A driven joint at its body's origin.

    A ball's three coordinates are the rotation vector from the rest pose, in the body's axes.
    A hinge has one, the angle about `axis`. `range_deg` has a (low, high) pair per coordinate.
    """

    kind: Literal["ball", "hinge"]
    axis: Vector | None = None
    range_deg: tuple[tuple[float, float], ...]
    stiffness_nm_rad: PositiveFloat
    damping_nms_rad: float = Field(ge=0.0)
    torque_limit_nm: PositiveFloat
    # A hinge with either of these is a motor. The first is its rotor's inertia, through its gears.
    armature_kg_m2: float = Field(default=0.0, ge=0.0, exclude_if=lambda value: not value)
    speed_limit_rad_s: PositiveFloat | None = Field(default=None, exclude_if=lambda v: v is None)

    @property
    def is_motor(self) -> bool:
        return bool(self.armature_kg_m2 or self.speed_limit_rad_s)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "hinge" and not any(self.axis or ()):
            raise ValueError("a hinge needs an axis, such as [0, 1, 0]")
        if self.kind == "ball" and self.axis is not None:
            raise ValueError("a ball joint has no axis; remove it, or make the joint a hinge")
        if self.kind == "ball" and self.is_motor:
            raise ValueError("only a hinge has an armature or a speed limit; remove them")
        pairs = 3 if self.kind == "ball" else 1
        if len(self.range_deg) != pairs:
            raise ValueError(f"a {self.kind} joint needs {pairs} [low, high] in range_deg")
        if not all(-180.0 <= low < high <= 180.0 for low, high in self.range_deg):
            raise ValueError("each range must be [low, high] with -180 <= low < high <= 180")
        return self


def _check_unit(rotation: tuple[float, ...]) -> None:
    if abs(sum(part * part for part in rotation) - 1.0) > 0.02:
        raise ValueError("rotation must be a quaternion [w, x, y, z] of length 1")


class StatedInertia(_Part):
    """In the body's frame. `rotation` turns its axes onto those that the moments are about."""

    centre_m: Vector = (0.0, 0.0, 0.0)
    moments_kg_m2: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    rotation: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)

    @model_validator(mode="after")
    def _could_be_real(self) -> Self:
        _check_unit(self.rotation)
        if 2.0 * max(self.moments_kg_m2) > sum(self.moments_kg_m2):
            raise ValueError("no moment can be larger than the other two together")
        return self


class Body(_Part):
    """A rigid body. With no joint it is welded to its parent; with no parent it is the root.

    `position_m` and `rotation` place its frame in its parent's, in the rest pose.
    """

    name: str = Field(min_length=1)
    parent: str | None = None
    position_m: Vector = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)
    mass_kg: PositiveFloat
    # Without it, the mass is spread evenly through the shapes.
    inertia: StatedInertia | None = Field(default=None, exclude_if=lambda value: value is None)
    shapes: tuple[Shape, ...] = ()
    joint: Joint | None = None

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        _check_unit(self.rotation)
        if not self.shapes and self.inertia is None:
            raise ValueError("a body needs at least 1 entry in 'shapes', or else its 'inertia'")
        return self


class Palm(_Part):
    """Where a hand meets a ball, in the hand's frame."""

    point_m: Vector
    normal: Vector  # out of the palm, towards the ball

    @model_validator(mode="after")
    def _faces_somewhere(self) -> Self:
        if not any(self.normal):
            raise ValueError("a palm needs a normal, such as [0, -1, 0]")
        return self


class Character(_Part):
    """Bodies are listed parents first. The rest pose stands on the ground, facing +X."""

    format_version: Literal[1] = 1
    name: str
    bodies: tuple[Body, ...] = Field(min_length=2)
    feet: tuple[str, ...] = Field(min_length=1)
    hands: tuple[str, ...] = ()
    # One for each of `hands`. Only skills with a ball need them.
    palms: tuple[Palm, ...] = Field(default=(), exclude_if=lambda palms: not palms)
    head: str | None = None
    # Stands in for armature, which Unity and Unreal lack, and keeps light limbs stable.
    added_inertia_kg_m2: float = Field(default=0.01, ge=0.0)
    # Bodies joined to each other never collide, whatever this says.
    self_collision: bool = True
    # Nor do these.
    excluded_pairs: tuple[tuple[str, str], ...] = Field(default=(), exclude_if=lambda v: not v)
    # The FBX or glTF file that it was rigged from, whose mesh it is drawn with. Bodies are named
    # after that file's joints.
    model: str | None = Field(default=None, exclude_if=lambda file: file is None)

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        root, *limbs = self.bodies
        if root.parent is not None or root.joint is not None:
            raise ValueError(f"the first body, '{root.name}', is the root: no parent, no joint")
        if any(root.rotation[1:]):
            raise ValueError(f"the root, '{root.name}', cannot have a rotation; turn its children")
        seen = [root.name]
        for body in limbs:
            if body.name in seen:
                raise ValueError(f"two bodies are named '{body.name}'; rename one")
            if body.parent not in seen:
                hint = suggest(body.parent or "", seen)
                raise ValueError(f"'{body.name}' needs a parent that is listed before it. {hint}")
            seen.append(body.name)
        excluded = (name for pair in self.excluded_pairs for name in pair)
        for name in (*self.feet, *self.hands, *([self.head] if self.head else []), *excluded):
            if name not in seen:
                raise ValueError(f"there is no body named '{name}'. {suggest(name, seen)}")
        for body in self.bodies:
            if body.name in self.feet and not body.shapes:
                raise ValueError(f"the foot '{body.name}' needs a shape to stand on")
        if self.palms and len(self.palms) != len(self.hands):
            raise ValueError(f"give a palm for each of the {len(self.hands)} hands, or none")
        if all(body.joint is None for body in limbs):
            raise ValueError("a character needs at least one joint")
        return self

    def resized(self, factor: float) -> "Character":
        """A copy `factor` times as tall and just as dense, with drives to carry that weight.

        It moves like the original, with times longer by the root of `factor`.
        """
        return Character.model_validate(_resized(self.model_dump(), factor))

    def with_drives(self, strength: float, damping: float = 1.0) -> "Character":
        """A copy with every torque limit, and every joint's damping, multiplied."""
        described = self.model_dump()
        for body in described["bodies"]:
            if body["joint"]:
                body["joint"]["torque_limit_nm"] *= strength
                body["joint"]["damping_nms_rad"] *= damping
        return Character.model_validate(described)

    def with_masses(self, factors: Sequence[float]) -> "Character":
        """A copy with each body's density multiplied by its own factor, and the same drives."""
        described = self.model_dump()
        for body, factor in zip(described["bodies"], factors, strict=True):
            body["mass_kg"] *= factor
            if inertia := body.get("inertia"):
                inertia["moments_kg_m2"] = [factor * moment for moment in inertia["moments_kg_m2"]]
        return Character.model_validate(described)


# Every quantity's name ends in its unit, which says by what power of the size it grows.
_POWERS_OF_SIZE = {"_m": 1, "_kg": 3, "_nm": 4, "_nm_rad": 4, "_nms_rad": 4.5, "_kg_m2": 5}
_POWERS_OF_SIZE |= {"_rad_s": -0.5}


def _resized(value: Any, factor: float, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _resized(inner, factor, name) for name, inner in value.items()}
    if isinstance(value, tuple):
        return tuple(_resized(inner, factor, key) for inner in value)
    power = next((p for unit, p in _POWERS_OF_SIZE.items() if key.endswith(unit)), 0)
    return value * factor**power if power else value
