"""The named reward terms. Each gives [N] from 0 to 1, and each is logged under its name."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.tasks.drills import TOUCH_N
from trainer.tasks.judging import FootSlip
from trainer.tasks.skill import Skill
from trainer.tasks.world import World

_HUMAN_HEIGHT_M = 1.75


def _closeness(error: Tensor, width: float | Tensor) -> Tensor:
    """1 at no error, and 1/2 where the RMS of `error` [..., N] is `width`.

    It falls off slowly, so that it still shows the way when a character is far off.
    """
    return 1.0 / (1.0 + error.square().flatten(0, -2).mean(dim=0) / width**2)


@dataclass(frozen=True)
class Choice:
    """What the policy itself wanted in a step, without the noise of exploration."""

    target_change_rad: Tensor  # [D, N]: how much it changed its mind since its last step
    pace: Tensor  # [N]: the phase's rate, over the clip's own
    style: Tensor | None = None  # [N]: what the discriminator, if any, made of the step


class Rewards:
    def __init__(self, skill: Skill) -> None:
        settings, kinematics = skill.settings, skill.kinematics
        self._body = skill.perception.body
        self._head = kinematics.head or 0
        self._size = kinematics.height_m / _HUMAN_HEIGHT_M
        self._foot_slip = FootSlip(kinematics)
        self._follows_vigour = settings.tolerance == "auto"
        self._multiply = settings.combine_rewards == "product"

        weights, shares = settings.rewards.model_dump(), settings.imitation.model_dump()
        imitation = weights.pop("imitation") / sum(shares.values())
        weights = {name: imitation * share for name, share in shares.items()} | weights
        self.names = [name for name, weight in weights.items() if weight > 0.0]
        self._weights = torch.tensor([weights[name] for name in self.names])
        self._weights /= self._weights.sum()
        self._imitation_weights = self._weights[: sum(name in shares for name in self.names)]
        compares = settings.best_of_clips and len(self._imitation_weights)
        self._clips = len(skill.table.motions) if compares else 0
        self._terms: list[Callable[[World, Choice], Tensor]] = [
            getattr(self, name) for name in self.names
        ]

    def __call__(self, world: World, choice: Choice) -> tuple[Tensor, Tensor]:
        """The reward [N], and its terms [len(names), N]."""
        terms = torch.stack([term(world, choice) for term in self._terms])
        if self._clips:
            imitating = len(self._imitation_weights)
            terms[:imitating] = self.best_imitation(world, choice)[0]
        if self._multiply:
            return torch.exp(self._weights @ terms.clamp(min=1e-6).log()), terms
        return self._weights @ terms, terms

    def best_imitation(self, world: World, choice: Choice) -> tuple[Tensor, Tensor]:
        """Imitation's terms [K, N] against the clip that they rate highest, and that clip [N]."""
        seen, other, rated = world.seen, copy.copy(world), []
        terms = self._terms[: len(self._imitation_weights)]
        for clip in range(self._clips):
            command = torch.full_like(seen.command, clip)
            other.seen = seen.perception.compare(seen.cue, seen.phase, command)
            rated.append(torch.stack([term(other, choice) for term in terms]))
        each = torch.stack(rated)
        best = (self._imitation_weights @ each).argmax(dim=0)
        return each.take_along_dim(best[None, None], dim=0)[0], best

    def pose(self, world: World, _: Choice) -> Tensor:
        return _closeness(world.seen.joint_error, 0.08 * self._vigour(world) ** 0.5)

    def velocity(self, world: World, _: Choice) -> Tensor:
        return _closeness(world.seen.joint_vel_error, 1.0 * self._haste(world))

    def hands_and_feet(self, world: World, _: Choice) -> Tensor:
        error = world.seen.body_error.index_select(0, self._body.extremities)
        return _closeness(error, 0.03 * self._size * self._haste(world).sqrt())

    def centre_of_mass(self, world: World, _: Choice) -> Tensor:
        seen = world.seen
        height_error = seen.height_error + seen.centre_error[2:]
        error = torch.cat([seen.centre_vel_error, 5.0 * height_error])
        return _closeness(error, 0.12 * self._size * self._haste(world))

    def root(self, world: World, _: Choice) -> Tensor:
        seen = world.seen
        error = torch.cat([seen.tilt_error, 0.1 * seen.root_spin_error])
        return _closeness(error, 0.07 * self._vigour(world))

    def momentum(self, world: World, _: Choice) -> Tensor:
        """What a flip lacks at take-off cannot be made up in the air, so it is judged at once."""
        return _closeness(world.seen.momentum_error, 0.2 * self._haste(world))

    def heading(self, world: World, _: Choice) -> Tensor:
        """Every other term turns with the character, and would let a flip wander off its line."""
        return _closeness(world.seen.facing_error[None], 0.2)

    def balance(self, world: World, _: Choice) -> Tensor:
        """How straight the head is above the middle of the feet."""
        position = world.seen.state.pos
        upward = position[self._head] - position.index_select(0, self._body.feet).mean(dim=0)
        cosine = upward[2] / rotations.length(upward)
        return torch.exp(30.0 * (cosine - 1.0))

    def goal(self, world: World, _: Choice) -> Tensor:
        return world.task.goal_reward(world.seen, self._haste(world))

    def smoothness(self, _: World, choice: Choice) -> Tensor:
        return _closeness(choice.target_change_rad, 0.1)

    def pace(self, _: World, choice: Choice) -> Tensor:
        return _closeness(choice.pace[None] - 1.0, 0.15)

    def style(self, _: World, choice: Choice) -> Tensor:
        assert choice.style is not None
        return choice.style

    def grip(self, world: World, _: Choice) -> Tensor:
        """Feet that touch the ground do not slide."""
        slip = self._foot_slip(world.seen) * world.on_ground.index_select(0, self._body.feet)
        return _closeness(slip, 0.06 * self._size * self._haste(world))

    def ball(self, world: World, _: Choice) -> Tensor:
        ball = world.seen.ball
        assert ball is not None
        astray_m = rotations.length(ball.error) + 0.05 * rotations.length(ball.vel_error)
        # A miss has to cost more than any pose that avoids it, or every throw falls short.
        return torch.exp(-astray_m / torch.where(ball.flies_aimed > 0.5, 0.07, 0.12 * ball.leeway))

    def relative(self, world: World, _: Choice) -> Tensor:
        """The ball is where it should be from each hand that attends to it."""
        ball = world.seen.ball
        assert ball is not None
        astray_m = rotations.length(ball.from_seats - ball.frame.from_seats)
        return torch.exp(-(astray_m * ball.frame.engaged).sum(dim=0) / (0.06 * ball.leeway))

    def contact(self, world: World, _: Choice) -> Tensor:
        """The contact graph's edges between the ball and each hand, and the rest of the body."""
        ball = world.seen.ball
        assert ball is not None
        touching = (world.ball_force_n > TOUCH_N).float()
        wrong_hands = (touching[:2] - ball.frame.touching).abs().sum(dim=0) * ball.frame.sure
        return torch.exp(-ball.frame.matters * (2.0 * wrong_hands + 3.0 * touching[2]))

    def _haste(self, world: World) -> Tensor:
        """[N]: how much wider a term is, for errors that grow with the reference's speed."""
        return world.seen.outlook.vigour if self._follows_vigour else world.seen.haste

    def _vigour(self, world: World) -> Tensor | float:
        """Likewise, for errors that grow only in a tumble."""
        return world.seen.outlook.vigour if self._follows_vigour else 1.0
