"""Gathers the steps of agents that come and go, and ask for decisions when they please.

A trajectory is a run of one agent's steps. It closes with its episode or after `time_horizon`
steps, and only then is it learned from.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Batch:
    """n steps, of m closed trajectories."""

    decisions: Floats  # [n, size], as given to `decide`
    rewards: Floats  # [n]
    trajectory: Integers  # [n], from 0 to m - 1
    position: Integers  # [n], within the trajectory
    last_features: Floats  # [m, features], of the state after the last step
    goes_on: Flags  # [m], false if nothing follows that state


class Trajectories:
    """A decision is a row of numbers that starts with the `features` that it was made on."""

    def __init__(self, features: int, decision_size: int, time_horizon: int) -> None:
        self._features, self._horizon = features, time_horizon
        self._slot_of: dict[tuple[object, int], int] = {}
        self._free_slots: list[int] = []
        self._agents = np.zeros(
            0,
            [
                ("decision", np.float32, (decision_size,)),
                ("awaits_outcome", bool),
                ("trajectory", np.int64),
                ("length", np.int64),
                ("episode_reward", np.float64),
                ("episode_length", np.int64),
                ("episode_is_whole", bool),
            ],
        )
        self._trajectories_begun = 0
        # Columns of arrays, which are joined only when they are taken.
        self._steps: list[tuple[Floats, Floats, Integers, Integers]] = []
        self._ends: list[tuple[Integers, Floats, Flags]] = []
        self.ready = 0  # steps in closed trajectories

    def slots(self, source: object, ids: Integers) -> Integers:
        """Where these agents are kept. An id is unique only within its `source`."""
        known = self._slot_of
        keys = [(source, agent) for agent in ids.tolist()]
        return np.array([known[key] if key in known else self._admit(key) for key in keys], int)

    def decide(self, slots: Integers, decisions: Floats) -> None:
        self._agents["decision"][slots] = decisions
        self._agents["awaits_outcome"][slots] = True

    def observe(
        self, slots: Integers, rewards: Floats, features: Floats, done: Flags, interrupted: Flags
    ) -> tuple[int, NDArray[np.float64], Integers]:
        """What came of each agent's last decision. No slot may occur twice.

        Returns the number of steps that this completes, and the reward and the length of each
        episode that it ends.
        """
        agents = self._agents
        acted = agents["awaits_outcome"][slots]
        if not acted.all():
            slots, rewards, features = slots[acted], rewards[acted], features[acted]
            done, interrupted = done[acted], interrupted[acted]
        trajectory, position = agents["trajectory"][slots], agents["length"][slots]
        self._steps.append((agents["decision"][slots], rewards.copy(), trajectory, position))
        agents["awaits_outcome"][slots] = False
        agents["length"][slots] += 1
        agents["episode_length"][slots] += 1
        agents["episode_reward"][slots] += rewards
        closing = done | (position + 1 >= self._horizon)
        if closing.any():
            self._close(slots[closing], features[closing], (interrupted | ~done)[closing])
        ended = slots[done & agents["episode_is_whole"][slots]]
        return len(slots), agents["episode_reward"][ended], agents["episode_length"][ended]

    def spoil(self, slots: Integers) -> None:
        """Drops these agents' open trajectories, and keeps their episodes out of the figures."""
        self._begin_trajectories(slots)
        self._agents["awaits_outcome"][slots] = False
        self._agents["episode_is_whole"][slots] = False

    def dismiss(self, source: object, ids: Integers | None = None) -> None:
        """Forgets these agents, or all of the source's. Their steps so far are kept."""
        if ids is None:
            keys = [key for key in self._slot_of if key[0] == source]
        else:
            keys = [(source, agent) for agent in ids.tolist()]
        slots = np.array([self._slot_of.pop(key) for key in keys], int)
        self._free_slots += slots.tolist()
        cut = slots[self._agents["length"][slots] > 0]
        if len(cut):
            features = self._agents["decision"][cut, : self._features]
            self._close(cut, features, np.ones(len(cut), bool))

    def take(self) -> Batch:
        """Removes the closed trajectories. There must be one."""
        decisions, rewards, trajectory, position = map(
            np.concatenate, zip(*self._steps, strict=True)
        )
        closed, last_features, goes_on = map(np.concatenate, zip(*self._ends, strict=True))
        still_open = np.isin(trajectory, self._agents["trajectory"])
        columns = decisions, rewards, trajectory, position
        self._steps = [tuple(column[still_open] for column in columns)]  # type: ignore[list-item]
        self._ends, self.ready = [], 0
        order, taken = np.argsort(closed), np.isin(trajectory, closed)
        index = np.searchsorted(closed[order], trajectory[taken])
        return Batch(
            decisions[taken],
            rewards[taken],
            index,
            position[taken],
            last_features[order],
            goes_on[order],
        )

    def _close(self, slots: Integers, last_features: Floats, goes_on: Flags) -> None:
        self._ends.append((self._agents["trajectory"][slots], last_features, goes_on))
        self.ready += int(self._agents["length"][slots].sum())
        self._begin_trajectories(slots)

    def _begin_trajectories(self, slots: Integers) -> None:
        self._agents["trajectory"][slots] = self._trajectories_begun + 1 + np.arange(len(slots))
        self._agents["length"][slots] = 0
        self._trajectories_begun += len(slots)

    def _admit(self, key: tuple[object, int]) -> int:
        if not self._free_slots:
            count = len(self._agents)
            self._agents = np.concatenate([self._agents, np.zeros(count + 1, self._agents.dtype)])
            self._free_slots = list(range(count, len(self._agents)))
        slot = self._slot_of[key] = self._free_slots.pop()
        self._agents[slot] = 0
        self._agents["episode_is_whole"][slot] = True
        self._begin_trajectories(np.array([slot]))
        return slot
