"""What a brain says about itself: in its ONNX metadata, and in `character.json` beside it."""

from typing import Literal

from pydantic import BaseModel

from animation.characters.description import Character
from env_bridge.engine import BODY_FIELDS
from trainer.brain.brain import Brain
from trainer.brain.steering import Goal

FORMAT_VERSION = 1


class Span(BaseModel):
    """A run of numbers within an input or an output."""

    name: str
    offset: int
    size: int


class BrainCard(BaseModel):
    """All that a game needs to build the ragdoll and run the brain. See docs/brain.md."""

    format_version: Literal[1] = 1
    character: Character
    control_hz: int
    physics_hz: int
    gravity_m_s2: float = 9.81
    inputs: list[Span]  # of `obs_0`
    body_state: list[Span]  # of each body, within the input `bodies`
    goals: list[Goal]
    memory: list[Span]  # of `recurrent_in` and `recurrent_out`
    targets: list[Span]  # of `continuous_actions`, named after the bodies that the joints turn
    features: list[Span]  # of the network's input, which warm starts match by name


def describe(brain: Brain, control_hz: int, physics_hz: int) -> BrainCard:
    perception = brain.perception
    kinematics = perception.body.kinematics
    joints = {kinematics.names[body]: len(kinematics.dofs_of(body)) for body in kinematics.jointed}
    return BrainCard(
        character=kinematics.character,
        control_hz=control_hz,
        physics_hz=physics_hz,
        inputs=spans(perception.input_layout),
        body_state=spans(BODY_FIELDS),
        goals=list(perception.steering.goals),
        memory=spans(perception.memory_layout),
        targets=spans(joints),
        features=spans(brain.feature_layout),
    )


def spans(sizes: dict[str, int]) -> list[Span]:
    laid_out, offset = [], 0
    for name, size in sizes.items():
        laid_out.append(Span(name=name, offset=offset, size=size))
        offset += size
    return laid_out
