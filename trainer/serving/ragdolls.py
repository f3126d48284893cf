"""A skill's practice, told as the records of ML-Agents' agents."""

import math
from typing import Self

import numpy as np
import torch

from animation.files.tree import Tree
from env_bridge.link.records import AgentRecords, BehaviorSpec, ObservationSpec
from env_bridge.link.side_channels import Stat
from trainer.brain.brain import ACTION_SCALE_RAD, Brain
from trainer.config.served import skill_to_serve
from trainer.tasks.practice import Practice
from trainer.tasks.skill import Skill, load_skill
from trainer.tasks.stage import build_stage

DEFAULT_COUNT = 64
# For an action of 1, the most that ML-Agents' trainers send.
_FULL_ACTION_RAD = {"residual": 0.5, "absolute": math.pi}


class Ragdolls:
    """An agent's id is its character's index. Between two episodes it sends nothing."""

    def __init__(self, name: str, skill: Skill, count: int = DEFAULT_COUNT) -> None:
        settings = skill.settings
        self.name, self.count, self._skill = name, count, skill
        self._engine = build_stage(skill, settings.engine, count, seed=0, scoring=False)
        # Its features and its targets are used; its network is the other trainer's business.
        self._brain = Brain(skill.perception, [1], settings.actions, torch.Generator())
        sensor = ObservationSpec((sum(self._brain.feature_layout.values()),), "features")
        self.spec = BehaviorSpec((sensor,), self._brain.action_size)
        self._terms: list[torch.Tensor] = []

    @classmethod
    def from_config(cls, tree: Tree, count: int = DEFAULT_COUNT) -> Self:
        name, settings = skill_to_serve(tree)
        return cls(name, load_skill(settings, print), count)

    @torch.no_grad()
    def reset(self, seed: int) -> AgentRecords:
        self._practice = Practice(self._skill, self._engine, seed)
        self._deciding = torch.ones(self.count, dtype=torch.bool)
        return self._records(torch.zeros(self.count), ~self._deciding, ~self._deciding)

    @torch.no_grad()
    def step(self, actions: np.ndarray | None) -> AgentRecords:
        """`actions` [n, D] answer the last records that were not done. None is all zeros."""
        practice = self._practice
        action_rad = torch.zeros(self.count, self.spec.continuous_size)
        if actions is not None:
            bounded = torch.tensor(actions).nan_to_num().clamp(-1.0, 1.0)
            action_rad[self._deciding] = bounded * _FULL_ACTION_RAD[self._skill.settings.actions]
        response = self._brain.respond(practice.world.seen, action_rad / ACTION_SCALE_RAD)
        outcome = practice.step(*response, action_rad)
        self._deciding = ~practice.between_episodes
        self._terms.append(outcome.terms[~outcome.idle])
        done = outcome.failed | outcome.timed_out
        return self._records(outcome.reward * ~outcome.idle, done, outcome.timed_out)

    def take_stats(self) -> list[Stat]:
        """The mean of each reward term since the last call."""
        terms, self._terms = self._terms, []
        means = torch.cat(terms).mean(dim=0).tolist() if any(map(len, terms)) else []
        names = self._practice.rewards.names
        return [Stat(f"Reward/{name}", mean) for name, mean in zip(names, means, strict=False)]

    def _records(
        self, reward: torch.Tensor, done: torch.Tensor, timed_out: torch.Tensor
    ) -> AgentRecords:
        ids = (self._deciding | done).nonzero()[:, 0]
        # ML-Agents gives up at a NaN, which a character that blew up may hold.
        features = self._brain.features(self._practice.world.seen)[ids].nan_to_num(0.0, 0.0, 0.0)
        return AgentRecords(
            ids=ids.int().numpy(),
            observations=[features.numpy()],
            rewards=reward[ids].nan_to_num(0.0, 0.0, 0.0).numpy(),
            done=done[ids].numpy(),
            interrupted=timed_out[ids].numpy(),
            action_mask=np.zeros((len(ids), 0), bool),
            group_rewards=np.zeros(len(ids), np.float32),
        )
