"""Endless episodes for a learner: starts, randomisation, rewards and ends."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from env_bridge.engine import GROUND_FRICTION, Engine
from trainer.brain.sides import Sides
from trainer.learning.mirror import Mirror
from trainer.tasks import judging
from trainer.tasks.rewards import Rewards
from trainer.tasks.skill import Skill
from trainer.tasks.world import World

# As a share of the character's height: a pose error beyond which the reference is lost.
_LOST_POSE_ERROR = 0.17
# Slowing down is the easiest way to stay upright, so a lasting lag also loses the reference.
_LAG_MEMORY_S = 1.5
_LOST_LAG_SHARE, _LOST_LAG_M_S = 0.15, 0.4


@dataclass(frozen=True)
class Outcome:
    """What one step brought each character: all [N], except `terms`."""

    reward: Tensor
    terms: Tensor  # [N, reward terms]
    failed: Tensor  # the episode ended, and its future is worth nothing
    timed_out: Tensor  # the episode ended, but could have carried on
    restarted: Tensor  # the step only began a new episode, and teaches nothing
    episode_reward: Tensor  # so far
    episode_steps: Tensor

    @staticmethod
    def stack(steps: list["Outcome"]) -> "Outcome":
        """Adds a leading axis of time."""
        names = [field.name for field in fields(Outcome)]
        return Outcome(*(torch.stack([getattr(step, name) for step in steps]) for name in names))


class Practice:
    """An episode that ends restarts during the next step.

    So its last state is seen like any other, and one look at the world serves every character.
    """

    def __init__(self, skill: Skill, engine: Engine, seed: int) -> None:
        self._settings = settings = skill.settings
        self._randomisation = settings.randomisation
        push_newtons = self._randomisation.push_newtons if self._randomisation else 0.0
        self.world = World(skill, engine, seed, push_newtons, scoring=False)
        self.rewards = Rewards(skill)
        self._lost_m = _LOST_POSE_ERROR * skill.kinematics.height_m
        self._weight_n = 9.81 * float(skill.kinematics.masses_kg.sum())
        self.blow_ups = 0
        count = engine.count
        self._state = {
            "seconds_left": torch.zeros(count),
            "reward": torch.zeros(count),
            "lag_m_s": torch.zeros(count),
            "steps": torch.zeros(count),
            "ended": torch.zeros(count, dtype=torch.bool),
            "fresh": torch.ones(count, dtype=torch.bool),
            "last_action_rad": torch.zeros(count, skill.kinematics.dof_count),
            "physics": torch.tensor([1.0, GROUND_FRICTION]).repeat(count, 1),
        }
        self._start(torch.arange(count))
        # Episodes that all began together would also all end together.
        self._state["seconds_left"] *= self.world.dice.uniform(0.1, 1.0, count)
        self.world.look()

    def privileged(self) -> Tensor:
        """[N, ...]: what the critic may know, but a game would not tell the brain."""
        world = self.world
        push = (world.push_n[:, None] @ world.seen.to_reference)[:, 0, :2] / self._weight_n
        touching = world.on_ground.index_select(1, world.perception.body.feet)
        lag = 3.0 * self._state["lag_m_s"][:, None]
        return torch.cat([self._state["physics"] - 1.0, 5.0 * push, lag, touching], dim=1)

    @staticmethod
    def privileged_mirror(sides: Sides) -> Mirror:
        return Mirror.of([1, 1, 1, -1, 1]) + Mirror.of([1], sides.feet)

    def step(self, joint_targets: Tensor, action_rad: Tensor) -> Outcome:
        """`action_rad` [N, D] is the policy's own choice, which smoothness is judged by."""
        world, state, restarted = self.world, self._state, self._state["ended"]
        if self._randomisation and self._randomisation.target_noise_rad:
            noise = world.dice.normal(self._randomisation.target_noise_rad, *joint_targets.shape)
            joint_targets = joint_targets + noise
        world.step(joint_targets, world.seen.next_memory)
        state["seconds_left"] -= 1.0 / self._settings.control_hz
        world.task.advance(world.seen, world.fell, state["seconds_left"], world.dice)
        if restarted.any():
            self._start(restarted.nonzero()[:, 0])
        world.look()

        change = (action_rad - state["last_action_rad"]) * ~state["fresh"][:, None]
        reward, terms = self.rewards(world, change)
        failed = world.blew_up
        self.blow_ups += int(failed.sum())
        if self._settings.early_termination:
            failed = world.fell | self._lost_reference(restarted)
        timed_out = ((state["seconds_left"] <= 0.0) | world.clip_ended) & ~failed
        state.update(ended=failed | timed_out, fresh=restarted, last_action_rad=action_rad)
        reward = reward * ~failed
        state["reward"] = (state["reward"] + reward) * ~restarted
        state["steps"] = (state["steps"] + 1.0) * ~restarted
        return Outcome(reward, terms, failed, timed_out, restarted, state["reward"], state["steps"])

    def snapshot(self) -> dict[str, dict[str, Tensor]]:
        world = self.world
        return {
            "episodes": self._state,
            "task": world.task.state,
            "pushes": world.pushes.state,
            "engine": world.engine.snapshot(),
            "world": {
                "memory": world.memory,
                "push_n": world.push_n,
                "dice": world.dice.generator.get_state(),
            },
        }

    def restore(self, snapshot: dict[str, dict[str, Tensor]]) -> None:
        world, own = self.world, snapshot["world"]
        self._state.update(snapshot["episodes"])
        world.task.state.update(snapshot["task"])
        world.pushes.state.update(snapshot["pushes"])
        world.engine.restore(snapshot["engine"])
        world.memory, world.push_n = own["memory"], own["push_n"]
        world.dice.generator.set_state(own["dice"])
        world.look()

    def _lost_reference(self, restarted: Tensor) -> Tensor:
        seen, state = self.world.seen, self._state
        velocity = seen.reference.centre_vel[:, :2]
        speed = velocity.norm(dim=1)
        lag = -(seen.centre_vel_error[:, :2] * velocity).sum(dim=1) / speed.clamp(min=_LOST_LAG_M_S)
        share = 1.0 / (_LAG_MEMORY_S * self._settings.control_hz)
        state["lag_m_s"] = state["lag_m_s"].lerp(lag, share) * ~restarted
        behind = state["lag_m_s"] > (_LOST_LAG_SHARE * speed).clamp(min=_LOST_LAG_M_S)
        return behind | (judging.pose_error_m(seen) > self._lost_m)

    def _start(self, ids: Tensor) -> None:
        dice, count = self.world.dice, len(ids)
        if self._randomisation:
            gain_scale = dice.uniform(*self._randomisation.gain_scale, count)
            friction = dice.uniform(*self._randomisation.friction, count)
            self.world.engine.vary(ids, gain_scale, friction)
            self._state["physics"][ids] = torch.stack([gain_scale, friction], dim=1)
        self.world.start(ids, anywhere=self._settings.reference_state_init)
        self._state["seconds_left"][ids] = self._settings.episode_seconds
