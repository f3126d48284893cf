"""What every engine offers: set some characters, step them all, report raw states.

Metres, seconds and radians; X forward, Y left, Z up; quaternions w, x, y, z. Arrays are float32
tensors over N characters, B bodies and D joint coordinates, in the description's order.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

from animation.characters.description import Character, Shape, Vector
from animation.handling.ball import FreeBall
from env_bridge.terrain.terrain import Terrain

# One body's state: all in the world's axes, and all of the body frame's origin.
BODY_FIELDS = {"position": 3, "rotation": 4, "linear_velocity": 3, "angular_velocity": 3}
BODY_STATE_SIZE = sum(BODY_FIELDS.values())
GROUND_FRICTION = 1.0
# No limb moves at 500 m/s or 500 rad/s, so a simulation that says so has blown up.
SPEED_LIMIT = 500.0
# The body's number; the point of contact, in that body's frame; and in the world's axes, the normal
# from the body into the ball, and that point's velocity less the ball's surface's, just before.
STRIKE_FIELDS = {"body": 1, "point_m": 3, "normal": 3, "closing_m_s": 3}


@dataclass(frozen=True)
class Hoop:
    """A level ring about a prop's origin. The prop's own shape, a box, is the board."""

    ring_radius_m: float  # to the middle of its bar
    bar_radius_m: float
    rim_restitution: float = 0.6
    board_restitution: float = 0.7
    friction: float = 0.5


@dataclass(frozen=True)
class Barrier:
    """Shapes in a prop's frame that a free ball bounces off, such as a goal's posts."""

    shapes: tuple[Shape, ...]
    restitution: float


@dataclass(frozen=True)
class Trim:
    """Shapes in a prop's frame that are only drawn, such as a ball's seams."""

    shapes: tuple[Shape, ...]
    colour: tuple[int, int, int]


@dataclass(frozen=True)
class Prop:
    """A rigid thing in the scene, such as a ball or a step. Each character has its own copy."""

    shape: Shape
    position_m: Vector  # where it is until it is placed
    mass_kg: float | None = None  # None: it is fixed
    colour: tuple[int, int, int] = (176, 182, 194)  # sRGB
    passes_through: tuple[str, ...] = ()  # the character's bodies that it never collides with
    ball: FreeBall | None = None  # it bounces, spins and rolls as this: see `court.ball_prop`
    hoop: Hoop | None = None  # only a free ball meets it: see `court.hoop_prop`
    trim: tuple[Trim, ...] = ()
    barriers: tuple[Barrier, ...] = ()  # only a free ball meets them: see `pitch.pitch_prop`

    @property
    def is_fixture(self) -> bool:
        """Whether it stays where it is put, and only a free ball meets it."""
        return bool(self.hoop or self.barriers)

    @property
    def drawn(self) -> tuple[list[Shape], list[tuple[int, int, int]]]:
        """Its own shape and then the trim's, and the colour of each."""
        parts = (Trim((self.shape,), self.colour), *self.trim)
        shapes = [shape for part in parts for shape in part.shapes]
        return shapes, [part.colour for part in parts for _ in part.shapes]


@dataclass(frozen=True)
class StartState:
    """Enough to place a character."""

    root: Tensor  # [n, 13], see BODY_FIELDS
    joint_pos: Tensor  # [n, D]
    joint_vel: Tensor  # [n, D], relative to the parent, in the body's own axes


@dataclass(frozen=True)
class WorldState:
    bodies: Tensor  # [N, B, 13], see BODY_FIELDS; always finite
    on_ground: Tensor  # [N, B] bool
    blew_up: Tensor  # [N] bool: the last step failed, and the character must be placed anew
    stepping_seconds: float = 0.0  # from an engine that puts its steps off until `read`
    props: Tensor | None = None  # [N, P, 13], from an engine that has props
    # [N, 3], with a free ball: the size of the net force between it and the left hand, the right
    # hand and the rest of the body, as the last step ended. Zero once either has been placed.
    ball_force_n: Tensor | None = None
    # [N, 10], with a ball that bounces off the character: its first such bounce in the last step.
    # See STRIKE_FIELDS. The body is -1 where there was none.
    ball_strike: Tensor | None = None


class EngineLostError(Exception):
    """An engine in another process went away, with every character. The message says why."""


class GaveUpError(EngineLostError):
    """As that, and it is not coming back: a wait or a number of restarts has run out."""


class Engine(ABC):
    """N copies of one character, each alone on level ground at z = 0, or on a terrain."""

    props: tuple[Prop, ...] = ()
    terrain: Terrain | None = None
    device = torch.device("cpu")  # where its states are, and so where practice is best done

    def __init__(self, character: Character, count: int, control_hz: int, physics_hz: int) -> None:
        self.character = character
        self.count = count
        self.control_hz = control_hz
        self.physics_hz = physics_hz

    @abstractmethod
    def place(self, ids: Tensor, state: StartState) -> None:
        """Sets the state of the characters `ids` [n], which are in rising order."""

    @abstractmethod
    def vary(self, ids: Tensor, gain_scale: Tensor, friction: Tensor) -> None:
        """Scales stiffness and damping [n], and sets the ground's friction [n], for `ids`."""

    @abstractmethod
    def step(self, joint_targets: Tensor, root_force_n: Tensor) -> None:
        """One control step towards `joint_targets` [N, D], with a force [N, 3] on each root."""

    @abstractmethod
    def read(self) -> WorldState:
        """The state after the last `step` and any `place` since."""

    def push(self, ids: Tensor, bodies: Tensor, force_n: Tensor, point_m: Tensor) -> None:
        """Adds to the next step only a force [n, 3] at a point [n, 3] on `bodies` [n] of `ids`."""
        raise NotImplementedError(f"{type(self).__name__} pushes only the root")

    def place_prop(self, ids: Tensor, prop: int, state: Tensor) -> None:
        """Sets the state [n, 13] of a loose prop or a fixture, in the scenes of `ids`."""
        raise NotImplementedError(f"{type(self).__name__} has no props")

    def set_courses(self, ids: Tensor, course: Tensor) -> None:
        """Gives `ids` the terrain's courses [n], in place of its first. `place` them next."""
        raise NotImplementedError(f"{type(self).__name__} has no terrain")

    @property
    def ready(self) -> bool:
        """If not, `place` every character and `read`, which waits until the engine is there."""
        return True

    def show_goals(self, positions: Tensor) -> None:  # noqa: B027 (few engines draw)
        """Marks each character's goal [N, 3] for whoever is watching."""

    def snapshot(self) -> dict[str, Tensor]:
        """What `restore` needs to carry on exactly. Empty if the engine cannot."""
        return {}

    def restore(self, snapshot: dict[str, Tensor]) -> None:
        raise NotImplementedError(f"{type(self).__name__} takes no snapshots")
