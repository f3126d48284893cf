"""Which moments of an episode are worth a sheet of poses."""

import numpy as np
import torch
from numpy.typing import NDArray

from env_bridge.terrain.terrain import BOTTOMLESS_M
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.football import rolls_of
from trainer.evaluation.scenery import CHOOSING, goals_of, is_aimed
from trainer.tasks.hero_moves import GET_UP_FRONT
from trainer.tasks.hero_steering import MOVE
from trainer.tasks.plays import IN_THE_AIR_M
from trainer.tasks.skill import Skill

Steps = NDArray[np.intp]

_POSES, _WIDE_POSES = 10, 4
_SETTLING_S, _WIND_UP_S = 4.0, 1.2
_KICK_S = 0.5  # shown before a football is met, and after
_AROUND_A_STRIKE_S = np.array([-0.9, -0.55, -0.3, -0.15, -0.07, 0.0, 0.07, 0.2, 0.5, 1.0])
_OBSTACLE_M, _GAP_AS_RISE = 2.5, 0.5  # the stretch that is shown, and what a gap's metre counts as


def highlights(episodes: Episodes, skill: Skill) -> tuple[Steps, Steps]:
    """Of the first episode: the steps to show beside the reference, and those to show from afar."""
    control_hz, motion = skill.settings.control_hz, skill.table.motions[0]
    task, none = skill.settings.task, np.zeros(0, np.intp)
    fell, end = bool(episodes.fell[0, -1]), int(episodes.alive[0].sum())
    end = max(end - (not fell), 0)
    if task in CHOOSING:
        motion = skill.table.motions[round(episodes.command[0, end * fell, 0].item())]
    length = max(_POSES - 1, round(control_hz * motion.seconds))
    is_loop = motion.loops and task not in CHOOSING and not is_aimed(skill)
    last = end if fell else min(end, round(_SETTLING_S * control_hz) * is_loop + length)
    first = max(0, last - length)
    if is_aimed(skill):
        return _around_the_hit(episodes, skill, first, last)
    if skill.settings.kicks and not fell:
        strike = round((skill.settings.kick.moment_s or 0.0) * control_hz)
        around = np.round(strike + control_hz * _AROUND_A_STRIKE_S).astype(np.intp)
        return np.unique(around.clip(0, end)), none
    if skill.settings.handled_ball and not fell and len(flight := _ball_flight(episodes, end)):
        first = max(0, flight[0] - round(_WIND_UP_S * control_hz))
        return _spread(first, flight[0], _POSES), _spread(flight[0], flight[-1], _WIDE_POSES)
    if not fell and (rolls := rolls_of(episodes, skill)) and len(kicks := rolls[0].struck_at):
        first = max(0, kicks[0] - round(_KICK_S * control_hz))
        return _spread(first, min(end, kicks[0] + round(_KICK_S * control_hz)), _POSES), none
    if task == "cross":
        first, last = _at_the_obstacle(episodes, end, fell)
        return _spread(first, last, _POSES), _spread(first, last, _WIDE_POSES)
    if task == "hero" and not fell:
        move = episodes.command[0, : end + 1, MOVE].numpy()
        if len(busy := np.flatnonzero(move)):
            first = busy[0]
            last = first + np.argmax(np.r_[move[first:], 0.0] != move[first]) - 1
        if len(down := np.flatnonzero(move >= GET_UP_FRONT)):
            return _spread(first, last, _POSES), _spread(down[0], down[-1], _POSES)
    return _spread(first, last, _POSES), none


def _spread(first: int, last: int, count: int) -> Steps:
    return np.unique(np.linspace(first, last, count).round()).astype(np.intp)


def _ball_flight(episodes: Episodes, end: int) -> Steps:
    """The steps that the ball first spends well over the character's head."""
    high = np.flatnonzero(episodes.props[0, : end + 1, 0, 2].numpy() > IN_THE_AIR_M)
    return high[high - high[:1] == np.arange(len(high))]


def _around_the_hit(episodes: Episodes, skill: Skill, first: int, last: int) -> tuple[Steps, Steps]:
    """The wide shots run from the wind-up to the nearest that anything comes to the target."""
    steps, target_m = np.arange(first, last + 1), goals_of(episodes, skill, 0, "position")
    is_ball = skill.perception.steering.ball and episodes.props.shape[2]
    points_m = (episodes.props[0, :, :1, :3] if is_ball else episodes.body_pos[0]).numpy()
    # The next target is up before the motion is over.
    steps = steps[(target_m[steps] == target_m[(first + last) // 2]).all(axis=(1, 2))]
    nearest = steps[np.linalg.norm(points_m - target_m, axis=2).min(axis=1)[steps].argmin()]
    wide = _spread(steps[0] + (nearest - steps[0]) // 2, nearest, _WIDE_POSES)
    return _spread(first, last, _POSES), wide


def _at_the_obstacle(episodes: Episodes, end: int, fell: bool) -> tuple[int, int]:
    """The steps on the roughest stretch that it crossed, or on the one where it fell."""
    assert episodes.terrain is not None
    reached_m = np.maximum.accumulate(episodes.body_pos[0, : end + 1, 0, 0].numpy())
    if fell or reached_m[-1] < _OBSTACLE_M:
        return int(np.searchsorted(reached_m, reached_m[-1] - _OBSTACLE_M)), end
    x_m, step_m = np.linspace(0.0, reached_m[-1], 1000, retstep=True)
    x, course = torch.tensor(x_m).float(), torch.zeros(len(x_m), dtype=torch.long)
    y, yaw = episodes.terrain.middle(course, x)
    is_gap = episodes.terrain.heights(course, x[None], y[None])[0].numpy() <= BOTTOMLESS_M
    level_m = episodes.terrain.level(course, x[None])[0].numpy()
    rough = np.abs(np.gradient(level_m)) + np.abs(np.gradient(yaw.numpy()))
    rough += _GAP_AS_RISE * step_m * is_gap
    rough[x_m > reached_m[-1] - _OBSTACLE_M] *= 0.1  # the episode ends before it has run on
    nearness = (1.0 - (2.0 * (x_m - x_m[:, None]) / _OBSTACLE_M) ** 2).clip(0.0)
    middle_m = x_m[(nearness @ rough).argmax()]
    first, last = np.searchsorted(reached_m, middle_m + _OBSTACLE_M * np.array([-0.5, 0.5]))
    return int(first), min(int(last), end)
