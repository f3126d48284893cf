"""The episodes of the exported brain that a report is drawn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from animation.geometry.quaternions import Array
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes, run_episodes
from trainer.evaluation.figures import all_figures, survivors
from trainer.evaluation.scenery import is_aimed
from trainer.tasks.ball_steering import MOVE as BALL_MOVE
from trainer.tasks.hero_moves import GET_UP_FRONT
from trainer.tasks.hero_steering import DOWN_S, MOVE
from trainer.tasks.skill import Skill
from trainer.tasks.world import World

EMBEDDED = "mujoco"
_GAITS = 9  # measured as a run ends
Kind = Literal["exam", "glance", "scoring"]


@dataclass(frozen=True)
class Trial:
    """E episodes of T steps."""

    skill: Skill
    episodes: Episodes
    kind: Kind
    push_newtons: float = 0.0
    engine: str = EMBEDDED

    @property
    def step_s(self) -> float:
        return 1.0 / self.skill.settings.control_hz

    @property
    def count(self) -> int:
        return len(self.alive)

    @property
    def seconds(self) -> float:
        return self.alive.shape[1] * self.step_s

    @property
    def has_clips(self) -> bool:
        """If not, it follows a table of strides, and perhaps moves."""
        axes = self.skill.table.axes
        return not axes or axes[0].name == "clip" or is_aimed(self.skill)

    @property
    def is_hero(self) -> bool:
        return self.skill.settings.task == "hero"

    @cached_property
    def figures(self) -> dict[str, Any]:
        figures = all_figures(self.episodes, self.skill, None if self.kind == "scoring" else _GAITS)
        if self.kind == "glance":
            figures["success"] = None  # too short for an attempt to run its course
        return figures

    @cached_property
    def alive(self) -> NDArray[np.bool_]:
        return self.episodes.alive.numpy()

    @cached_property
    def fell(self) -> NDArray[np.bool_]:
        """[E], blow-ups apart."""
        return (self.episodes.fell[:, -1] & ~self.episodes.blew_up.any(dim=1)).numpy()

    @cached_property
    def survived(self) -> NDArray[np.bool_]:
        return survivors(self.episodes, self.step_s).numpy()

    @cached_property
    def clip(self) -> NDArray[np.intp]:
        """[E]: which one each episode keeps to. 0 for all, where episodes keep to none."""
        return self.motion[:, 0] * (self.skill.settings.task == "imitate")

    @cached_property
    def motion(self) -> NDArray[np.intp]:
        """[E, T]: the table's clip or move. All strides count as 0, as do all aims."""
        table, command = self.skill.table, self.episodes.command.numpy().round().astype(np.intp)
        if table.moves and (self.is_hero or self.skill.settings.handled_ball):
            move = command[..., MOVE if self.is_hero else BALL_MOVE]
            return np.where(move, table.grid_size - 1 + move, 0)
        if table.axes and table.axes[0].name == "clip":
            return command[..., 0]
        return np.zeros(self.alive.shape, np.intp)

    @cached_property
    def following(self) -> NDArray[np.bool_]:
        """[E, T]: alive, and not a hero that lies where it was knocked down."""
        if not self.is_hero:
            return self.alive
        return self.alive & (self.episodes.command[..., DOWN_S] == 0.0).numpy()

    @cached_property
    def on_its_feet(self) -> NDArray[np.bool_]:
        """[E, T]: alive, and neither down nor getting up."""
        if not self.is_hero:
            return self.alive
        return self.alive & (self.episodes.command[..., MOVE] < GET_UP_FRONT).numpy()

    @cached_property
    def fall_step(self) -> NDArray[np.intp]:
        """[E]: the step whose motion a fall is put down to. A hero that is down has moved on."""
        last = np.full(self.count, self.alive.shape[1] - 1)
        return np.maximum(self.alive.sum(axis=1) - 1, 0) if self.is_hero else last

    def forbidden_contacts(self, episode: int) -> NDArray[np.bool_]:
        """[B]: the bodies on the ground at its end that the reference keeps clear of it."""
        episodes = self.episodes
        pose = self.skill.perception.reference.at(
            episodes.phase[episode, -1:], episodes.command[episode, -1:].T
        )
        return (episodes.on_ground[episode, -1] & (pose.may_touch[:, 0] < 0.5)).numpy()

    def steps_of(self, episode: int) -> int:
        """With the one in which it fell."""
        return max(2, int(self.alive[episode].sum() + self.fell[episode]))

    def typical(self, among: NDArray[np.bool_]) -> int:
        """Of the commoner outcome, the median episode by time upright and then by pose error."""
        alike = among & (self.survived == (self.survived[among].mean() >= 0.5))
        indices, steps = np.flatnonzero(alike), self.alive[alike].sum(axis=1)
        error: Array = (self.episodes.pose_error_m.numpy()[alike] * self.alive[alike]).sum(axis=1)
        return int(indices[np.lexsort((error, steps))[len(indices) // 2]])


def run_trial(
    file: BrainFile, kind: Kind, count: int, seconds: float, seed: int, push_newtons: float
) -> Trial:
    def act(world: World) -> tuple[Tensor, Tensor]:
        return file(world.inputs, world.memory)

    played = run_episodes(file.skill, act, count, seconds, seed, EMBEDDED, push_newtons)
    return Trial(file.skill, played, kind, push_newtons)
