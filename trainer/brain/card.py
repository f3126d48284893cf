"""What a brain says about itself: in its ONNX metadata, and in `character.json` beside it."""

from typing import Any, Literal

import torch
from pydantic import BaseModel, Field

from animation.handling.ball import FreeBall
from env_bridge.engine import BODY_FIELDS
from env_bridge.ragdoll import Ragdoll, describe_ragdoll
from trainer.brain.brain import Exportable
from trainer.brain.steering import Ball, Goal

# The newest. A card that a game's older package can follow still says 1.
FORMAT_VERSION = 4


class Span(BaseModel):
    """A run of numbers within an input or an output."""

    name: str
    offset: int
    size: int


def _only_if_any() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


class StartPose(BaseModel):
    """The reference's first frame, above the origin. All-zero memory goes with it."""

    root: list[float]  # laid out as `body_state`
    joint_pos: list[float]  # laid out as `targets`
    joint_vel: list[float]
    ball: list[float] | None = _only_if_any()  # a free ball's, laid out as `body_state`


class Rays(BaseModel):
    """Where the game casts down for the input `heightmap`: each of `left_m`, row by row."""

    along_m: list[float]
    left_m: list[float]
    above_m: float  # a ray starts this far above the root
    below_m: float  # and ends this far below it, which is the height of a miss


class BrainCard(Ragdoll):
    """All that a game needs to build the ragdoll and run the brain. See docs/brain.md."""

    format_version: Literal[1, 2, 3, 4] = 1
    start: StartPose
    may_touch_ground: list[str]  # any other body on the ground is a fall
    inputs: list[Span]  # of `obs_0`
    body_state: list[Span]  # of each body, within the input `bodies`
    goals: list[Goal]
    memory: list[Span]  # of `recurrent_in` and `recurrent_out`
    targets: list[Span]  # of `continuous_actions`, named after the bodies that the joints turn
    features: list[Span]  # of the network's input, which warm starts match by name
    heightmap: Rays | None = _only_if_any()
    ball: Ball | None = _only_if_any()
    free_ball: FreeBall | None = _only_if_any()  # what the input `ball` is the state of
    moves: list[str] | None = _only_if_any()  # what the memory's `move` counts, from 1


def describe(brain: Exportable, control_hz: int, physics_hz: int) -> BrainCard:
    perception = brain.perception
    kinematics = perception.body.kinematics
    joints = {kinematics.names[body]: len(kinematics.dofs_of(body)) for body in kinematics.jointed}
    reference, start = perception.reference, torch.zeros(1)
    command = perception.steering.first_command(len(perception.command_names))
    first = reference.at(start, command)
    ball = perception.steering.first_ball()
    if reference.ball:
        ball = reference.ball_at(start, command).body_state(first.root_height)
    steering, grid = perception.steering, perception.heightmap
    rays = None if grid is None else Rays.model_validate(grid, from_attributes=True)
    is_new = rays or steering.ball or any(g.kind in ("direction", "button") for g in steering.goals)
    free_ball = perception.free_ball
    return BrainCard(
        **dict(describe_ragdoll(kinematics.character, control_hz, physics_hz)),
        format_version=(3 if free_ball.is_plain else 4) if free_ball else 2 if is_new else 1,
        start=StartPose(
            root=first.root_state()[:, 0].tolist(),
            joint_pos=perception.body.coordinates(first.joint_quat)[:, 0].tolist(),
            joint_vel=first.joint_vel[:, 0].tolist(),
            ball=None if ball is None else ball[:, 0].tolist(),
        ),
        may_touch_ground=[kinematics.names[body] for body in perception.reference.ever_touching],
        inputs=spans(perception.input_layout),
        body_state=spans(BODY_FIELDS),
        goals=list(steering.goals),
        memory=spans(perception.memory_layout),
        targets=spans(joints),
        features=spans(brain.feature_layout),
        heightmap=rays,
        ball=steering.ball,
        free_ball=free_ball,
        moves=[move.name for move in perception.reference.moves] or None,
    )


def spans(sizes: dict[str, int]) -> list[Span]:
    laid_out, offset = [], 0
    for name, size in sizes.items():
        laid_out.append(Span(name=name, offset=offset, size=size))
        offset += size
    return laid_out
