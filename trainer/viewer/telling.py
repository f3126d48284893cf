"""What the first character is doing, and how it has fared, in words."""

import numpy as np

from animation.characters.mass import GRAVITY_M_S2
from trainer.evaluation.ball_play import ball_skill, kick_in_words
from trainer.tasks.crossing import Cross
from trainer.tasks.free_kick import FreeKick
from trainer.tasks.hero_steering import DOWN_S, MOVE, SPEED
from trainer.viewer.playground import Playground

_STANDING_M_S, _RUNNING_FROUDE = 0.1, 0.5


def doing(playground: Playground) -> str:
    """Empty for a brain that only ever does one thing."""
    seen, table = playground.world.seen, playground.skill.table
    command = seen.command[:, 0].tolist()
    if playground.gets_up:
        if command[DOWN_S] > 0.0:
            return "Knocked down"
        if move := round(command[MOVE]):
            return as_label(table.moves[move - 1].name)
        if command[SPEED] < _STANDING_M_S:
            return "Standing"
        leg_m = playground.skill.kinematics.standing_root_height_m
        runs = command[SPEED] ** 2 > _RUNNING_FROUDE * GRAVITY_M_S2 * leg_m
        return "Running" if runs else "Walking"
    if playground.is_down[0]:
        return ""
    if playground.kick:
        return as_label(kick_in_words(playground.skill, command) + _outcome(playground))
    if playground.ball:
        is_lost = playground.ball.is_lost[0]
        return "Ball lost" if is_lost else as_label(ball_skill(playground.skill, command))
    if playground.chains_skills:
        return as_label(table.motions[round(command[0])].name)
    if playground.aiming:
        waits = seen.phase[0] == 0.0 and 0.0 < seen.cue.phase[0] < 0.5
        return "Out of reach" if waits else "In reach"
    return ""


def record(playground: Playground) -> list[str]:
    speed = np.linalg.norm(playground.world.seen.state.centre_vel[:2, 0].numpy())
    lies = playground.is_down[0] and not playground.gets_up
    facts = ["Fallen" if lies else f"{speed:.1f} m/s"]
    facts.append(f"{playground.falls} fall{'s' * (playground.falls != 1)}")
    if playground.aiming:
        facts.append(f"{playground.successes} of {playground.attempts} hit")
    elif isinstance(playground.world.task, Cross):
        facts.append(f"{playground.successes} crossed")
    elif playground.kick:
        well = "bent as told" if isinstance(playground.world.task, FreeKick) else "kicked well"
        facts.append(f"{playground.successes} of {playground.attempts} {well}")
    elif playground.tour:
        facts.append(f"{playground.lost_balls} ball{'s' * (playground.lost_balls != 1)} lost")
    elif playground.ball:
        facts.append(f"{playground.successes} of {playground.attempts} made")
    return facts


def _outcome(playground: Playground) -> str:
    task = playground.world.task
    return ": goal" if isinstance(task, FreeKick) and task.state["scored"][0] else ""


def as_label(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
