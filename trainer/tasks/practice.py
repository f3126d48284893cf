"""Endless episodes for a learner: starts, randomisation, rewards and ends."""

from dataclasses import dataclass, fields, replace

import torch
from torch import Tensor

from animation.characters.mass import GRAVITY_M_S2
from env_bridge.engine import GROUND_FRICTION, Engine
from trainer.brain import rotations
from trainer.brain.brain import ACTION_SCALE_RAD, pace_of
from trainer.brain.sides import Sides
from trainer.learning.mirror import Mirror
from trainer.tasks.ending import Ending
from trainer.tasks.rewards import Choice, Rewards
from trainer.tasks.skill import Skill
from trainer.tasks.style import Style
from trainer.tasks.world import World

# Starting a few characters costs nearly as much as starting many, so they wait for each other.
RESTART_PERIOD = 4
_CROWD = 0.025  # of the characters: too many to keep waiting
_RETRY_BEFORE_S = (0.2, 1.0)
# Randomisation grows to its full size over this many samples in which failures are that rare.
_RAMP_SAMPLES, _LEARNED_FAILURES_PER_S = 600_000, 0.3


@dataclass(frozen=True)
class Outcome:
    """What one step brought each character: all [N], except `terms`."""

    reward: Tensor
    terms: Tensor  # [N, reward terms]
    failed: Tensor  # the episode ended, and its future is worth nothing
    timed_out: Tensor  # the episode ended, but could have carried on
    idle: Tensor  # the step came between two episodes, and teaches nothing
    episode_reward: Tensor  # so far
    episode_steps: Tensor

    @staticmethod
    def stack(steps: list["Outcome"]) -> "Outcome":
        """Adds a leading axis of time."""
        names = [field.name for field in fields(Outcome)]
        return Outcome(*(torch.stack([getattr(step, name) for step in steps]) for name in names))

    def then(self, later: "Outcome") -> "Outcome":
        """Two steps as one. What follows the end of an episode is left out."""
        over = self.failed | self.timed_out | self.idle
        summed = replace(later, reward=self.reward + later.reward, idle=self.idle)
        pairs = ((getattr(self, f.name), getattr(summed, f.name)) for f in fields(Outcome))
        return Outcome(*(torch.where(over, a.t(), b.t()).t() for a, b in pairs))


class Practice:
    """An episode that ends restarts during one of the next steps.

    So its last state is seen like any other, and one look at the world serves every character.
    """

    def __init__(self, skill: Skill, engine: Engine, seed: int) -> None:
        self._settings = settings = skill.settings
        self._randomisation = settings.randomisation
        mass_kg = float(skill.kinematics.masses_kg.sum())
        push_newtons = self._randomisation.strongest_push_n(mass_kg) if self._randomisation else 0.0
        self.world = World(skill, engine, seed, push_newtons, scoring=False)
        self.rewards = Rewards(skill)
        self.style = Style(skill, seed) if settings.rewards.style else None
        self._ending = Ending(skill)
        ramp = self._randomisation is not None and self._randomisation.ramp
        self.ramps = ramp and skill.demands.acrobatic
        self.world.pushes.state["share"] = torch.tensor(0.0 if self.ramps else 1.0)
        self._weight_n = GRAVITY_M_S2 * mass_kg
        self.blow_ups = 0
        count, actions = engine.count, skill.kinematics.dof_count + skill.perception.adaptive_timing
        self._state = {
            "seconds_left": torch.zeros(count),
            "reward": torch.zeros(count),
            "lag_m_s": torch.zeros(count),
            "steps": torch.zeros(count),
            "ended": torch.zeros(count, dtype=torch.bool),
            "clock": torch.tensor(0),
            "last_action_rad": torch.zeros(actions, count),
            "retry_phase": torch.full([count], -1.0),
            "retry_command": torch.zeros(len(skill.perception.command_names), count),
            "failures_per_s": torch.tensor(1.0),
            "physics": rotations.column([1.0, GROUND_FRICTION]).repeat(1, count),
        }
        self.privileged_size = 5 + len(skill.kinematics.feet) + len(self.world.task.privileged())
        self._is_blind = settings.senses == "onboard"  # to its own speed and height
        self.privileged_size += 4 * self._is_blind
        if engine.ready:
            self.start_all()

    def start_all(self) -> None:
        """Drops the episodes under way, with no reward or penalty, and starts new ones."""
        count = self.world.engine.count
        for name in ("reward", "lag_m_s", "steps", "ended"):
            self._state[name] = torch.zeros_like(self._state[name])
        self._start(torch.arange(count))
        # Episodes that all began together would also all end together.
        self._state["seconds_left"] *= self.world.dice.uniform(0.1, 1.0, count)
        self.world.look()

    @property
    def between_episodes(self) -> Tensor:
        """[N]: whose episode has ended, and not yet restarted."""
        return self._state["ended"]

    @property
    def randomised(self) -> Tensor:
        """The share of the recipe's randomisation that is in force."""
        return self.world.pushes.state["share"]

    def privileged(self) -> Tensor:
        """[N, ...]: what the critic may know, but a game would not tell the brain."""
        world, state = self.world, self._state
        push = rotations.into_heading(world.seen.facing, world.push_n)[:2] / self._weight_n
        touching = world.on_ground.index_select(0, world.perception.body.feet)
        lag = state["lag_m_s"][None]
        known = [state["physics"] - 1.0, 5.0 * push, 3.0 * lag, touching, world.task.privileged()]
        if self._is_blind:
            known += [4.0 * world.seen.centre_vel_error, 20.0 * world.seen.height_error[None]]
        return torch.cat(known).T

    @staticmethod
    def privileged_at_rest(feet: int) -> Tensor:
        """[size]: for a character that stands undisturbed, in a task that adds nothing."""
        return torch.cat([torch.zeros(5), torch.ones(feet)])

    def privileged_mirror(self, sides: Sides) -> Mirror:
        own = Mirror.of([1, 1, 1, -1, 1]) + Mirror.of([1], sides.feet)
        attempt = len(self.world.task.privileged())
        return own + Mirror.of([1] * attempt) if attempt else own

    def step(self, joint_targets: Tensor, next_memory: Tensor, action_rad: Tensor) -> Outcome:
        """Takes the brain's outputs, and the policy's own choice [N, A], which rewards judge."""
        world, state, idle = self.world, self._state, self._state["ended"]
        if self._randomisation and self._randomisation.target_noise_rad:
            noise_rad = self._randomisation.target_noise_rad
            joint_targets = joint_targets + world.dice.normal(noise_rad, *joint_targets.shape)
        before = world.seen
        world.step(joint_targets, next_memory)
        state["seconds_left"] -= 1.0 / self._settings.control_hz
        world.task.advance(world.seen, world.fell, state["seconds_left"], world.dice)
        state["clock"] += 1
        restarting = idle & (
            (state["clock"] % RESTART_PERIOD == 0) | (idle.float().mean() > _CROWD)
        )
        if restarting.any():
            self._start(restarting.nonzero()[:, 0])
        world.look()

        action_rad = action_rad.T.contiguous()
        style = self.style.judge(before, world.seen, ~idle & ~world.blew_up) if self.style else None
        reward, terms = self.rewards(world, self._choice(action_rad, style))
        failed = world.blew_up & ~idle
        self.blow_ups += int(failed.sum())
        if self._settings.early_termination is not False:
            judged = ~idle & ~world.excused
            state["lag_m_s"] = self._ending.lag_m_s(world.seen, state["lag_m_s"]) * judged
            failed = (world.fell & ~idle) | self._ending.lost(world.seen, state["lag_m_s"]) & judged
        if self._settings.retry_failures:
            self._plan_retries(failed)
        if self.ramps:
            self._ramp_up(failed)
        holding = (world.seen.phase >= 1.0) & (world.seen.reference.loops < 0.5)
        state["seconds_left"] = torch.where(
            holding, state["seconds_left"].clamp(max=world.task.hold_s), state["seconds_left"]
        )
        timed_out = ((state["seconds_left"] <= 0.0) | world.clip_ended) & ~failed & ~idle
        reward = reward * ~failed
        state.update(
            ended=failed | timed_out | (idle & ~restarting),
            last_action_rad=action_rad,
            reward=(state["reward"] + reward) * ~idle,
            steps=(state["steps"] + 1.0) * ~idle,
        )
        failed = failed | (timed_out & world.task.ends_for_good)
        return Outcome(reward, terms.T, failed, timed_out, idle, state["reward"], state["steps"])

    def snapshot(self) -> dict[str, dict[str, Tensor]]:
        world = self.world
        return {
            "episodes": self._state,
            "task": world.task.state,
            "pushes": world.pushes.state,
            "engine": world.engine.snapshot(),
            "world": world.snapshot(),
        }

    def restore(self, snapshot: dict[str, dict[str, Tensor]]) -> None:
        world = self.world
        self._state.update(snapshot["episodes"])
        world.task.state.update(snapshot["task"])
        world.pushes.state.update(snapshot["pushes"])
        if not self.ramps:  # though the run may have, before
            world.pushes.state["share"] = torch.tensor(1.0)
        world.engine.restore(snapshot["engine"])
        world.restore(snapshot["world"])
        world.look()

    def _choice(self, action_rad: Tensor, style: Tensor | None) -> Choice:
        """`action_rad` is [A, N]."""
        state, joints = self._state, len(self.world.seen.joint_error)
        change_rad = (action_rad - state["last_action_rad"]) * (state["steps"] > 0.0)
        pace = torch.ones_like(state["steps"])
        if self.world.perception.adaptive_timing:
            pace = pace_of(action_rad[-1] / ACTION_SCALE_RAD)
        return Choice(change_rad[:joints], pace, style)

    def _plan_retries(self, failed: Tensor) -> None:
        """Some of those that `failed` will start again shortly before the moment that beat them."""
        seen, dice, count = self.world.seen, self.world.dice, len(failed)
        # The cue, since steering may already have answered the fall with another motion.
        phase = (
            seen.cue.phase - dice.uniform(*_RETRY_BEFORE_S, count) * seen.reference.phase_rate_hz
        )
        phase = torch.where(seen.reference.loops > 0.5, phase % 1.0, phase.clamp(min=0.0))
        retries = failed & dice.chance(self._settings.retry_failures, count)
        self._state["retry_phase"] = torch.where(retries, phase, self._state["retry_phase"])
        self._state["retry_command"][:, retries] = seen.cue.last[:, retries]

    def _ramp_up(self, failed: Tensor) -> None:
        state, step_s = self._state, 1.0 / self._settings.control_hz
        state["failures_per_s"] = state["failures_per_s"].lerp(failed.float().mean() / step_s, 0.05)
        if state["failures_per_s"] < _LEARNED_FAILURES_PER_S:
            share = (self.randomised + len(failed) / _RAMP_SAMPLES).clamp(max=1.0)
            self.world.pushes.state["share"] = share

    def _start(self, ids: Tensor) -> None:
        dice, count = self.world.dice, len(ids)
        if self._randomisation:
            gain_scale = dice.uniform(*self._randomisation.gain_scale, count)
            friction = dice.uniform(*self._randomisation.friction, count)
            if self.ramps:
                gain_scale = 1.0 + self.randomised * (gain_scale - 1.0)
                friction = GROUND_FRICTION + self.randomised * (friction - GROUND_FRICTION)
            self.world.engine.vary(ids, gain_scale, friction)
            self._state["physics"][:, ids] = torch.stack([gain_scale, friction])
        phase = self._state["retry_phase"][ids]
        command = None
        if self.world.task.retries_the_motion and self._settings.reference_state_init:
            command = self._state["retry_command"][:, ids].masked_fill(phase < 0.0, torch.nan)
        if share := self._settings.first_frame_starts:
            phase = phase.masked_fill((phase < 0.0) & dice.chance(share, count), 0.0)
        self.world.start(ids, self._settings.reference_state_init, command, phase)
        self._state["retry_phase"][ids] = -1.0
        self._state["seconds_left"][ids] = min(
            self._settings.episode_seconds, self.world.task.practice_s or torch.inf
        )
