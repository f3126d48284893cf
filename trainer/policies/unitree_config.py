"""The `deploy.yaml` of Unitree's unitree_rl_lab and unitree_rl_mjlab."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from animation.files.tree import Tree
from animation.files.validation import validate
from trainer.policies.adapter import MOST_HISTORY, Block, Gain, StepS
from trainer.policies.robot import robot_with
from trainer.policies.velocity import FASTEST

ONLY_GROUP = "obs"


def _low_then_high(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("must be [low, high], with low <= high")
    return pair


_Speed = Annotated[float, Field(ge=-FASTEST, le=FASTEST)]
_Range = Annotated[tuple[_Speed, _Speed], AfterValidator(_low_then_high)]
_Bound = Annotated[float, Field(allow_inf_nan=True)]  # Isaac Lab's are infinite where unset
_Bounds = Annotated[tuple[_Bound, _Bound], AfterValidator(_low_then_high)]
_Angle = Annotated[float, Field(ge=-3.2, le=3.2)]


class Asset(Block):
    joint_ids: list[int] | None = None


class Params(Block):
    asset_cfg: Asset = Asset()
    period: float | None = Field(default=None, gt=0.0)


class Term(Block):
    params: Params | None = None
    clip: _Bounds | None = None
    scale: list[float] | float | None = None
    history_length: int = Field(default=1, ge=0, le=MOST_HISTORY)  # Isaac Lab's 0 is 1


class Action(Block):
    clip: list[_Bounds] | None = None
    scale: list[float] | float | None = None
    offset: list[float] | float | None = None
    joint_ids: list[int] | None = None


class VelocityRanges(Block):
    lin_vel_x: _Range
    lin_vel_y: _Range
    ang_vel_z: _Range


class VelocityCommand(Block):
    ranges: VelocityRanges


class Commands(Block):
    base_velocity: VelocityCommand | None = None


class Deploy(Block):
    """Gains are by motor. All else is in the policy's order: joint i is `joint_ids_map[i]`."""

    joint_ids_map: list[int]
    step_dt: StepS
    stiffness: list[Gain]
    damping: list[Gain]
    default_joint_pos: list[_Angle]
    commands: Commands | None = None
    actions: dict[Literal["JointPositionAction"], Action] = Field(min_length=1)

    @field_validator("joint_ids_map")
    @classmethod
    def _is_a_g1(cls, motors: list[int]) -> list[int]:
        robot_with(motors)
        return motors


# Beside its terms, a group may hold the switches `scale_first` and `use_gym_history`.
Group = dict[str, Term | bool]


class _OneGroup(Block):
    observations: Group = Field(min_length=1)


class _Groups(Block):
    observations: dict[str, Group] = Field(min_length=1)


def read_groups(tree: Tree) -> dict[str, tuple[tuple[str, ...], Group]]:
    """For each input of the network, the key that its terms are under, and those terms."""
    key = ("observations",)
    entries = list(found.children.values()) if (found := tree.find(key)) else []
    if all(each.children and not each.children.keys() & Term.model_fields for each in entries):
        groups = validate(tree, _Groups).observations
        return {name: ((*key, name), group) for name, group in groups.items()}
    return {ONLY_GROUP: (key, validate(tree, _OneGroup).observations)}
