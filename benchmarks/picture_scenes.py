"""What the gallery shows of a brain that is directed: a few seconds of it doing its task."""

import numpy as np
import torch
from torch import Tensor

from animation.drawing.camera import View
from animation.filming.take import Take
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.filming import take_of
from trainer.evaluation.highlights import highlights
from trainer.evaluation.showing import clear_the_stage, play_clip, straight_ahead, task_seconds
from trainer.tasks.free_kick import scored_round_the_wall
from trainer.tasks.hero_steering import MOVE
from trainer.tasks.world import World

Scene = tuple[Take, View]

_TRIES, _BALL_S = 8, 2.8
_AFTER_A_KICK_S, _TO_THE_GOAL_S = 1.3, 2.6
_CROSSING_S, _STEERING_S, _TURNS_AT_S = 2.6, 3.2, 1.4
_HERO_S, _HERO_FROM_S, _LEAPS_AT_S, _RUNS_ON_S = 14.0, 1.1, 1.9, 0.5


def crossing(file: BrainFile) -> Scene:
    """The roughest stretch of the first course that it gets across."""
    skill = file.skill
    for seed in range(_TRIES):
        played = play_clip(file, 0, task_seconds(skill) or 0.0, seed, 0.0)
        if (played.attempts > 0).any():
            break
    count = round(_CROSSING_S * skill.settings.control_hz)
    middle = round(float(highlights(played, skill)[0].mean()))
    first = max(min(middle - count // 2, int(played.alive.sum()) - count), 0)
    is_beam = skill.settings.terrain and skill.settings.terrain.kind == "beam"
    take = take_of(played, skill, 0, span=slice(first, first + count))
    return take, "three_quarter" if is_beam else "side"


def aiming(file: BrainFile) -> Scene:
    played = play_clip(file, _TRIES - 1, task_seconds(file.skill) or 0.0, 0, 0.0)
    return take_of(played, file.skill, _best(played)), "side"


def steering(file: BrainFile) -> Scene:
    """It gathers speed, and then the stick swings a quarter of the way round."""
    steps, control_hz = iter(range(10_000)), file.skill.settings.control_hz
    speed = file.skill.perception.steering.goals[1].default or 0.0

    def direct(_: World) -> Tensor:
        is_turned = float(next(steps) > _TURNS_AT_S * control_hz)
        return torch.tensor([[1.0 - is_turned], [-is_turned], [0.0], [speed]])

    played = play_clip(file, _TRIES - 1, _STEERING_S, 0, 0.0, direct)
    return take_of(played, file.skill, _best(played)), "three_quarter"


def choosing(file: BrainFile) -> Scene:
    """Each skill in turn."""
    motions = file.skill.table.motions
    offset = len(file.skill.perception.steering.goals[0].choices) - len(motions)

    def direct(world: World) -> Tensor:
        return offset + (world.seen.command[:1] + float(world.memory.any())) % len(motions)

    played = play_clip(file, _TRIES - 1, sum(each.seconds for each in motions), 0, 0.0, direct)
    return take_of(played, file.skill, _best(played)), "three_quarter"


def hero(file: BrainFile) -> Scene:
    """It runs, leaps, is knocked down as in scoring, and gets up. Slopes would double the bytes."""
    clear_the_stage(file)
    skill, control_hz = file.skill, file.skill.settings.control_hz
    running, since_leap_s = straight_ahead(skill), torch.full([_TRIES], -np.inf)
    assert running is not None

    def direct(world: World) -> Tensor:
        state = world.task.state
        since_leap_s.add_(1.0 / control_hz).masked_fill_(world.seen.command[MOVE] > 0.0, 0.0)
        state["shoved_s"][(since_leap_s > _RUNS_ON_S) & (state["shoved_s"] < 0.0)] = 0.0
        goals = running(world).repeat(1, _TRIES)
        goals[:3] *= ~state["felled"]
        goals[4] = (state["age_s"] > _LEAPS_AT_S) & since_leap_s.isinf()
        return goals

    played = play_clip(file, _TRIES - 1, _HERO_S, 0, 0.0, direct)
    from_start = slice(round(_HERO_FROM_S * control_hz), None)
    return take_of(played, skill, _best(played), span=from_start), "side"


def handling(file: BrainFile) -> Scene:
    """A pick-up, or for a player that has none, a turning dribble."""
    skills = file.skill.perception.steering.goals[0].choices
    drill = "pick_up" if "pick_up" in skills else "dribble_left"
    file.skill = file.skill.in_scene(None, drills=[drill])
    played = play_clip(file, 1, _BALL_S + 0.4, 0, 0.0)
    return take_of(played, file.skill, 1, span=slice(12, None)), "three_quarter"


def playing(file: BrainFile) -> Scene:
    """The last seconds of the first attempt that succeeds."""
    played = play_clip(file, _TRIES - 1, file.skill.settings.episode_seconds, 0, 0.0)
    end = int(played.alive[best := _best(played)].sum())
    span = slice(max(end - round(_BALL_S * file.skill.settings.control_hz), 0), end)
    return take_of(played, file.skill, best, span=span), "three_quarter"


def kicking(file: BrainFile) -> Scene:
    file.skill = file.skill.with_football(True)
    return take_of(play_clip(file, 0, _BALL_S, 0, 0.0), file.skill, 0), "three_quarter"


def shooting(file: BrainFile) -> Scene:
    """From a second before the first kick that succeeds, until its ball has come down."""
    settings = file.skill.settings
    played = play_clip(file, _TRIES - 1, settings.episode_seconds, 0, 0.0)
    strike_s, best = settings.kick.moment_s or 0.0, _best(played)
    if settings.task == "free_kick" and played.outcome:
        best = int(scored_round_the_wall(played.outcome).int().argmax())
    after_s = _TO_THE_GOAL_S if settings.task == "free_kick" else _AFTER_A_KICK_S
    first, last = (round((strike_s + by_s) * settings.control_hz) for by_s in (-1.0, after_s))
    return take_of(played, file.skill, best, span=slice(max(first, 0), last)), "three_quarter"


def _best(played: Episodes) -> int:
    """Of the episodes that did not fall, the first with the most successes over failures."""
    return int((played.attempts.sum(dim=1) - 100.0 * played.fell[:, -1]).argmax())


SCENES = {
    "cross": crossing,
    "strike": aiming,
    "throw": aiming,
    "heading": steering,
    "select": choosing,
    "composite": choosing,
    "hero": hero,
    "kick": shooting,
    "free_kick": shooting,
    "basketball": handling,
    **{f"basketball_{game}": playing for game in ("heading", "circling", "throwing", "scoring")},
}
