"""Separately trained brains as one. As each skill ends, their values decide which comes next."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from trainer.brain import rotations
from trainer.brain.brain import Brain, Exportable
from trainer.brain.perception import Percept, Perception

_STIRRING = 997.0  # turns the last digits of the joints' speeds into dice


class Expert(nn.Module):
    """A brain of one motion, with the critic that it was trained with."""

    def __init__(self, brain: Brain, critic: nn.Sequential, at_rest: Tensor, best: float) -> None:
        """`at_rest` stands in for what only training knows. `best` is a perfect future's value."""
        super().__init__()
        self.brain, self.critic, self._at_rest, self._best = brain, critic, at_rest, best

    def forward(self, seen: Percept) -> tuple[Tensor, Tensor, Tensor]:
        """Joint targets [N, D], the next memory [N, 3], and the value [N], from -1 to 1."""
        inputs = self.brain.normaliser(self.brain.features(seen))
        known = torch.cat([inputs, self._at_rest + 0.0 * inputs[:, :1]], dim=1)
        value = (2.0 * self.critic(known)[:, 0] / self._best - 1.0).clamp(-1.0, 1.0)
        return *self.brain.respond(seen, self.brain.actor(inputs)), value


class CompositeBrain(Exportable):
    """DeepMimic's composite: a skill's odds are exp(value / temperature), and none comes twice.

    Its memory is the phase, the facing and the skill. Its goal asks for a skill, counted from 1.
    """

    def __init__(
        self,
        experts: Sequence[Expert],
        perception: Perception,
        last_phases: Tensor,
        temperature: float,
    ) -> None:
        super().__init__()
        self.perception, self._temperature = perception, temperature
        self._experts = list(experts)
        self.experts = nn.ModuleList(experts)
        self.target_size = experts[0].brain.target_size
        self.feature_layout = {}
        self._last_phases = last_phases.unsqueeze(1)
        self._numbers = rotations.column(range(len(experts)))
        self._sums_so_far = torch.ones(len(experts), len(experts)).tril()

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        bodies, asked = inputs[:, :-1], torch.floor(inputs[:, -1] + 0.5)
        phase, facing, skill = memory[:, 0], memory[:, 1:3], memory[:, 3]
        is_asked, asked = asked > 0.5, (asked - 1.0).clamp(0.0, len(self._experts) - 1.0)
        skill = torch.where(rotations.length(facing.T) < 0.5, asked, skill)
        active = (1.0 - (self._numbers - skill).abs()).relu()
        answers = []
        for index, expert in enumerate(self._experts):
            # Those that wait are asked what the state would be worth at their own start.
            own_memory = torch.cat([(phase * active[index]).unsqueeze(1), facing], dim=1)
            seen = expert.brain.perception(bodies, own_memory)
            answers.append(expert(seen))
        targets, memories, values = map(torch.stack, zip(*answers, strict=True))
        targets, memories = ((active.unsqueeze(2) * each).sum(0) for each in (targets, memories))

        stirred = _STIRRING * seen.state.joint_vel.abs().sum(dim=0)
        drawn = self.draw(values, active, stirred - torch.floor(stirred))
        following = torch.where(is_asked, asked, drawn)
        over = (phase > (active * self._last_phases).sum(dim=0)).float()
        phase, skill = memories[:, 0] * (1.0 - over), skill + over * (following - skill)
        return targets, torch.cat([phase.unsqueeze(1), memories[:, 1:], skill.unsqueeze(1)], dim=1)

    def draw(self, values: Tensor, active: Tensor, dice: Tensor) -> Tensor:
        """[N]: a skill that is not `active` [K, N], by its `values` [K, N] and `dice` in [0, 1)."""
        odds = torch.softmax(values / self._temperature - 1e4 * active, dim=0)
        reached = self._sums_so_far @ odds
        return (reached[:-1] < (1e-4 + 0.9998 * dice)).float().sum(dim=0)
