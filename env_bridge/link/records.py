"""What a scene's agents report and are told, as arrays with one row for each agent."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import numpy as np

SideMessage = tuple[UUID, bytes]


@dataclass(frozen=True)
class ObservationSpec:
    shape: tuple[int, ...]
    name: str = ""
    compressed: bool = False  # a camera's PNG, which is not decoded: its array is [N, 0]
    is_goal: bool = False
    # For each axis: 0 unspecified, 1 plain, 2 translation-equivariant, 4 of variable size.
    dimension_properties: tuple[int, ...] = ()


@dataclass(frozen=True)
class BehaviorSpec:
    observations: tuple[ObservationSpec, ...]
    continuous_size: int
    discrete_branches: tuple[int, ...] = ()


@dataclass(frozen=True)
class AgentRecords:
    """One behaviour's N records in the order sent. An id may come twice: done, then not."""

    ids: np.ndarray  # [N] int32
    observations: list[np.ndarray]  # for each sensor, [N, *shape] float32
    rewards: np.ndarray  # [N] float32, since the agent's previous record
    done: np.ndarray  # [N] bool; such a record takes no action
    interrupted: np.ndarray  # [N] bool; done for lack of time, not by the scene's rules
    action_mask: np.ndarray  # [N, sum of branches] bool; True forbids
    group_rewards: np.ndarray  # [N] float32


class Actions(NamedTuple):
    """A row for each record of the last request that was not done, in their order."""

    continuous: np.ndarray | None = None  # [N, continuous_size]
    discrete: np.ndarray | None = None  # [N, branches], the chosen indices


@dataclass(frozen=True)
class Request:
    agents: dict[str, AgentRecords]  # by "<name>?team=<id>"; only behaviours that sent records
    side_messages: list[SideMessage]


def behavior_name(key: str) -> str:
    """The name that a config knows "<name>?team=<id>" by."""
    return key.partition("?")[0]
