"""DeepMimic's own measures of a brain's ONNX file, to set beside its tables (Peng et al., 2018).

    python -m benchmarks.paper_measures BRAIN

Episodes are those of `footwork eval`: they start at the clip's first frame, and end at a fall as
docs/scores.md defines it. A brain that chases a goal is sent straight ahead.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.files.plain_json import to_json
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from benchmarks.paper_rewards import Pose, WorldReference, step_rewards
from trainer.brain import rotations
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes, run_episodes
from trainer.runs.locating import find_brain
from trainer.tasks.disturbances import PUSH_SECONDS
from trainer.tasks.world import World
from trainer.threads import one_torch_thread

PUSH_STEP_N = 10
_LEVELS_AT_ONCE, _STRONGEST_N = 50, 10_000
_RECOVERY_S = 4.0
_FAR_AHEAD_M = rotations.column([1000.0, 0.0, 0.0])


def normalised_return(
    brain: Path | str, episodes: int = 32, seconds: float = 20.0, seed: int = 0
) -> dict[str, float]:
    """The mean reward of a step, from 0 to 1, by the `paper`'s formula and by its `code`'s.

    benchmarks/paper_rewards.py has both, with the choice of frames. A step earns the reward of
    the state that it leads to, and 0 from a fall onwards. A clip that ends the episode is
    normalised by its own length, as `possible_steps` counts it.
    """
    file = _open(brain)
    skill, step_s = file.skill, 1.0 / file.skill.settings.control_hz
    reference, rewards = WorldReference(skill.perception.reference), []

    def reward(world: World) -> None:
        seen = world.seen
        wanted = reference.advance(seen.phase, seen.command, seen.state.pos[0])
        rewards.append(step_rewards(skill.kinematics, Pose.of(seen.state), wanted))

    played = _play(file, episodes, seconds + step_s, seed, reward)
    motion = skill.table.motions[0]
    ends = skill.perception.reference.at(torch.ones(episodes), played.command[:, 0].T).ends[0] > 0.5
    possible = possible_steps(played.alive, played.phase, motion.seconds / step_s if ends else None)
    alive = played.alive[:, 1 : len(rewards)].T
    earned = torch.where(alive[:, None], torch.stack(rewards)[1:], 0.0).sum(dim=0)  # [2, E]
    return dict(zip(("paper", "code"), (earned / possible).mean(dim=1).tolist(), strict=True))


def possible_steps(alive: Tensor, phase: Tensor, clip_steps: float | None) -> Tensor:
    """[E]: the steps that each episode has, or would have had without its fall.

    `alive` and `phase` are [E, T]. With `clip_steps` the clip ends the episode, and what a fall
    cut off counts at the clip's own pace.
    """
    most = alive.shape[1] - 1
    if clip_steps is None:
        return torch.full((len(alive),), float(most))
    last = (alive.sum(dim=1) - 1).clamp(min=0)
    left = (1.0 - phase[torch.arange(len(alive)), last]) * clip_steps
    return (last + (left - 1e-3).ceil()).clamp(1, most)


def largest_push_n(brain: Path | str, seed: int = 0) -> dict[str, int | None]:
    """The last force before the first that fells the character: `forwards` and `sideways`.

    It acts on the pelvis's centre of mass for 0.2 s, from half-way through a cycle, and rises in
    steps of 10 N. What the paper leaves open is settled so: the cycle is a loop's second, sideways
    is to the character's left, and it must stay up for 4 s more, or to the end of a clip that ends
    the episode. Each force is one trial, 50 forces to a batch. None if it falls unpushed.
    """
    file = _open(brain)
    stood = torch.zeros(2, 0, dtype=torch.bool)
    while stood.all(dim=1).any() and stood.shape[1] * PUSH_STEP_N < _STRONGEST_N:
        levels_n = PUSH_STEP_N * (stood.shape[1] + torch.arange(_LEVELS_AT_ONCE))
        open_ways = stood.all(dim=1)
        force_n = (torch.eye(3)[:, :2][:, open_ways, None] * levels_n).flatten(1)
        batch = torch.zeros(2, _LEVELS_AT_ONCE, dtype=torch.bool)
        batch[open_ways] = ~_falls(file, force_n, seed).view(-1, _LEVELS_AT_ONCE)
        stood = torch.cat([stood, batch], dim=1)
    return dict(zip(("forwards", "sideways"), map(last_force_stood, stood), strict=True))


def last_force_stood(stood: Tensor) -> int | None:
    """`stood` [L] is for 0, 10, 20... N. Luck at a force above the first fall does not count."""
    in_a_row = int(stood.long().cumprod(dim=0).sum())
    return (in_a_row - 1) * PUSH_STEP_N if in_a_row else None


class MidCyclePush:
    """Pushes each character once with `force_n` [3, N]: forwards, leftwards and upwards."""

    def __init__(self, force_n: Tensor, cycles_before: int, kinematics: Kinematics) -> None:
        self._force_n, self._at = force_n.clone(), cycles_before + 0.5
        self._mass_centre = rotations.column(kinematics.mass_centres_m[0])
        self._phase, self._cycles, self._steps_pushed = torch.zeros(3, force_n.shape[1])

    def __call__(self, world: World) -> None:
        seen, engine = world.seen, world.engine
        self._cycles += seen.phase < self._phase - 0.5
        self._phase = seen.phase
        has_begun = self._cycles + seen.phase >= self._at
        begins = has_begun & (self._steps_pushed == 0)
        self._force_n[:, begins] = rotations.out_of_heading(seen.facing, self._force_n)[:, begins]
        # A push that is no whole number of steps long ends on a weaker step, for equal impulse.
        share = has_begun * (PUSH_SECONDS * engine.control_hz - self._steps_pushed).clamp(0.0, 1.0)
        self._steps_pushed += has_begun
        if len(ids := share.nonzero()[:, 0]):
            point_m = seen.state.pos[0] + rotations.rotate(seen.state.quat[0], self._mass_centre)
            engine.push(ids, torch.zeros_like(ids), (self._force_n * share).T[ids], point_m.T[ids])


@dataclass(frozen=True)
class Turns:
    """Each is [E]."""

    turns: Array  # whole turns, in the cycles that the character finished without falling
    reference_turns: Array  # in all the cycles that the episode had time for
    air_s: Array  # with no body on the ground, in all
    longest_flight_s: Array

    @property
    def share(self) -> Array:
        """1 if every flip turned and landed, 0 for a hop, and NaN if the clip does not turn."""
        return self.turns / np.where(self.reference_turns, self.reference_turns, np.nan)


def turns(brain: Path | str, episodes: int = 32, seconds: float = 20.0, seed: int = 0) -> Turns:
    """Whether a flip or a spin really goes round, and lands."""
    file = _open(brain)
    motion = file.skill.table.motions[0]
    played = _play(file, episodes, seconds, seed, lambda world: None)
    return count_turns(played, motion, 1.0 / file.skill.settings.control_hz)


def count_turns(played: Episodes, clip: Motion, step_s: float) -> Turns:
    """A one-shot counts as one cycle.

    The axis is that of the sum of the rotations of the clip's root from frame to frame, and turns
    with the character's heading. Its root's rotation about that is summed by cycle, and rounded.
    """
    clip_turn = _rotation_steps(clip.root_quat).sum(axis=0)
    per_cycle = round(np.linalg.norm(clip_turn) / math.tau)
    facing, phase, alive = played.facing.numpy(), played.phase.numpy(), played.alive.numpy()
    heading = quat.from_yaw(np.arctan2(facing[:, 1:, 1], facing[:, 1:, 0]))
    axis = quat.rotate(heading, clip_turn / max(np.linalg.norm(clip_turn), 1e-9))
    turned = (_rotation_steps(played.body_quat[:, :, 0].numpy()) * axis).sum(axis=-1).cumsum(axis=1)
    wraps, arrives = np.diff(phase) < -0.5, (phase[:, 1:] >= 1.0) & (phase[:, :-1] < 1.0)
    finishes = (wraps | arrives) & alive[:, 1:]
    own = [
        np.round(np.diff(angle[at], prepend=0.0) / math.tau).sum()
        for angle, at in zip(turned, finishes, strict=True)
    ]
    last = np.maximum(alive.sum(axis=1) - 1, 0)
    # What a fall cut off counts at the clip's own pace.
    ahead = phase[np.arange(len(last)), last] + (alive.shape[1] - 1 - last) * step_s / clip.seconds
    cycles = finishes.sum(axis=1) + np.floor(ahead) if clip.loops else np.minimum(ahead // 1, 1)
    return Turns(np.array(own), per_cycle * cycles, *_air_times(played, step_s))


def _rotation_steps(quats: Array) -> Array:
    """[..., T, 4] to rotation vectors [..., T - 1, 3], in the world's axes."""
    return quat.to_rotvec(quat.multiply(quats[..., 1:, :], quat.inverse(quats[..., :-1, :])))


def _air_times(played: Episodes, step_s: float) -> tuple[Array, Array]:
    # The first state is placed, not simulated, and may hover a millimetre up.
    in_air = (played.alive & ~played.on_ground.any(dim=2))[:, 1:].numpy()
    so_far = in_air.cumsum(axis=1)
    in_a_row = so_far - np.maximum.accumulate(so_far * ~in_air, axis=1)
    return so_far[:, -1] * step_s, in_a_row.max(axis=1) * step_s


def _falls(file: BrainFile, force_n: Tensor, seed: int) -> Tensor:
    motions = file.skill.table.motions
    cycles_before = int(motions[0].loops)
    until_push_s = (cycles_before + 0.5) * max(motion.seconds for motion in motions)
    push = MidCyclePush(force_n, cycles_before, file.skill.kinematics)
    seconds = until_push_s + PUSH_SECONDS + _RECOVERY_S
    return _play(file, force_n.shape[1], seconds, seed, push).fell[:, -1]


def _open(brain: Path | str) -> BrainFile:
    file = BrainFile(find_brain(str(brain)))
    if any(goal.kind == "choice" for goal in file.skill.perception.steering.goals):
        raise InputError(f"{brain} has several clips, and the paper measures one at a time.")
    return file


def _play(
    file: BrainFile, count: int, seconds: float, seed: int, each_step: Callable[[World], None]
) -> Episodes:
    def control(world: World) -> tuple[Tensor, Tensor]:
        if file.skill.settings.task == "chase":
            world.task.state["goals"][:3] = _FAR_AHEAD_M
        each_step(world)
        return file(world.inputs, world.memory)

    with one_torch_thread():
        return run_episodes(file.skill, control, count, seconds, seed, "mujoco", 0.0)


def main(brain: str) -> None:
    turned = turns(brain)
    means: dict[str, Any] = {name: each.mean() for name, each in vars(turned).items()}
    figures = {
        "normalised_return": normalised_return(brain),
        "largest_push_n": largest_push_n(brain),
        "turns": means | {"share": turned.share.mean()},
    }
    print(to_json(figures))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
