"""An episode's ground, props, goals and doings, as every picture of it shows them."""

from dataclasses import replace

import numpy as np
import torch

from animation.characters.description import Capsule, Sphere
from animation.drawing.figure import Figure
from animation.drawing.rods import ROD_RGB, rod_places_m, rod_shapes
from animation.drawing.scenery import GOAL_RGB, Scenery, Thing, arrow_shapes, boxes
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids
from env_bridge.engine import Prop
from env_bridge.splats.drawing import as_drawn
from trainer.brain import rotations
from trainer.brain.card import spans
from trainer.evaluation.ball_play import (
    ball_skill,
    circle_goals,
    kick_in_words,
    throws_at_its_goal,
)
from trainer.evaluation.episodes import Episodes
from trainer.tasks.aiming import HIT_WITHIN_M, Aiming
from trainer.tasks.ball_task import BALL
from trainer.tasks.hero_steering import DOWN_S, MOVE, HeroSteering
from trainer.tasks.skill import Skill
from trainer.tasks.stage import props_of
from trainer.tasks.stick import DEAD_ZONE

CHOOSING = ("select", "composite")  # the tasks in which one skill follows another
_TARGET_OPACITY, _BULL_M = 0.4, 0.035
_LANE = 0.33  # to each side of the character's path, in its heights
_VERDICT_S = 0.6
_BALL_FOLLOWED_M = 1.5
_TRAIL_EVERY_M, _TRAIL_DOT_M = 0.6, 0.05
_DASHES, _DASH_RADIUS_M = 48, 0.015
_GHOST_BALL_RGB, _GHOST_BALL_OPACITY = (232, 176, 138), 0.75
_AROUND_M = np.outer([-0.3, 0.0, 0.3], [1.0, 0.0, 0.0])  # so that a wall is not the ground's level
_NO_TURN = np.array([1.0, 0.0, 0.0, 0.0])


def scenery_of(episodes: Episodes, skill: Skill, episode: int) -> Scenery:
    """Over all of its T steps."""
    props = episodes.props[episode].double().numpy().swapaxes(0, 1)
    things = [
        _thing(prop, state)
        for prop, state in zip(props_of(skill), props, strict=False)  # an editor may have none
    ]
    if is_aimed(skill):
        place_m = goals_of(episodes, skill, episode, "position")[:, 0]
        turn = np.tile(_NO_TURN, (len(place_m), 1))
        bull = Thing((Sphere(radius_m=_BULL_M),), GOAL_RGB, place_m, turn)
        sphere = (Sphere(radius_m=HIT_WITHIN_M),)
        things += [bull, replace(bull, shapes=sphere, opacity=_TARGET_OPACITY, is_framed=True)]
    # A course itself shows the way, and a hoop the way that it faces.
    if skill.settings.task != "cross" and not _has_hoop(skill):
        ways = goals_of(episodes, skill, episode, "direction").swapaxes(0, 1)
        things += [_arrow(episodes, skill, episode, way) for way in ways]
    if circle_goals(skill):
        things += _circles(episodes, skill, episode)
    if skill.settings.kicks and len(props):
        things += _trail(props[BALL, :, :3])
    captions = _captions(episodes, skill, episode)
    if episodes.terrain is None:
        return Scenery(things=tuple(things), captions=captions)
    around_m = episodes.body_pos[episode, :, :1].double().numpy() + _AROUND_M
    levels_m = np.median(_ground_m(episodes, episode, around_m), axis=1)
    return Scenery(_blocks(episodes, skill, episode), levels_m, tuple(things), captions)


def in_its_capture(scenery: Scenery, skill: Skill, root_m: Array, rods: bool) -> Scenery:
    """For a film of a root at `root_m` [T, 3], if the skill is in a captured place."""
    if (place := skill.scene) is None:
        return scenery
    if rods:
        size_m, turn = Figure(skill.character).size_m, np.tile(_NO_TURN, (len(root_m), 1))
        feet_m = rod_places_m(root_m, size_m)
        feet_m[:, 2] = place.heights_m(feet_m)
        planted = (
            Thing(
                rod_shapes(size_m),
                ROD_RGB,
                np.broadcast_to(foot_m, root_m.shape),
                turn,
                has_shadow=False,
            )
            for foot_m in feet_m
        )
        scenery = replace(scenery, things=(*scenery.things, *planted))
    blocks = scenery.blocks if skill.settings.built_terrain else None  # or they stand for it
    return replace(scenery, blocks=blocks, capture=as_drawn(place.splats))


def reference_things(
    episodes: Episodes, skill: Skill, episode: int, root_m: Array
) -> tuple[Thing, ...]:
    """The reference's own ball, if it has one, for a reference whose root is at `root_m` [T, 3]."""
    if not (ball := skill.settings.handled_ball):
        return ()
    frame = skill.perception.reference.ball_at(episodes.phase[episode], episodes.command[episode].T)
    from_root_m = rotations.out_of_heading(episodes.facing[episode].T, frame.state[:3])
    place_m, turn = root_m + from_root_m.T.double().numpy(), np.tile(_NO_TURN, (len(root_m), 1))
    looks = (Sphere(radius_m=ball.radius_m),), _GHOST_BALL_RGB
    return (Thing(*looks, place_m, turn, _GHOST_BALL_OPACITY, followed_m=_BALL_FOLLOWED_M),)


def is_aimed(skill: Skill) -> bool:
    """Its goal is a target in the air, and not a place to go to."""
    return isinstance(skill.perception.steering, Aiming)


def goals_of(episodes: Episodes, skill: Skill, episode: int, kind: str) -> Array:
    """[T, G, 3]: its goals of the kind `position` or `direction`."""
    declared = skill.perception.steering.goals
    columns = [
        range(span.offset, span.offset + span.size)
        for goal, span in zip(declared, spans({g.name: g.size for g in declared}), strict=True)
        if goal.kind == kind
    ]
    return episodes.goals[episode].double().numpy()[:, np.array(columns, np.intp).reshape(-1, 3)]


def places_to_go(episodes: Episodes, skill: Skill, episode: int) -> Array | None:
    """[T, G, 3], on the ground."""
    places_m = goals_of(episodes, skill, episode, "position")
    if is_aimed(skill) or throws_at_its_goal(skill) or _has_hoop(skill) or not places_m.size:
        return None
    places_m[..., 2] = _ground_m(episodes, episode, places_m)
    return places_m


def _has_hoop(skill: Skill) -> bool:
    return any(prop.hoop for prop in props_of(skill))


def _thing(prop: Prop, state: Array) -> Thing:
    """From its states [T, 13]."""
    shapes, colours = prop.drawn
    thing = Thing(shapes, np.array(colours), state[:, :3], quat.unit(state[:, 3:7]))
    if prop.is_fixture:
        return replace(thing, is_framed=True, has_front=True, is_distant=bool(prop.barriers))
    return replace(thing, followed_m=_BALL_FOLLOWED_M) if prop.ball else thing


def _trail(path_m: Array) -> list[Thing]:
    """Dots along a ball's path [T, 3], each there once the ball has gone by."""
    flown_m = np.r_[0.0, np.linalg.norm(np.diff(path_m, axis=0), axis=1).cumsum()]
    dot, unturned = (Sphere(radius_m=_TRAIL_DOT_M),), np.tile(_NO_TURN, (len(path_m), 1))
    dots = []
    for at_m in np.arange(_TRAIL_EVERY_M, flown_m[-1], _TRAIL_EVERY_M):
        place_m = np.array([np.interp(at_m, flown_m, axis) for axis in path_m.T])
        is_there = flown_m[:, None] > at_m + _TRAIL_EVERY_M / 2
        dots.append(Thing(dot, GOAL_RGB, np.where(is_there, place_m, np.nan), unturned))
    return dots


def _circles(episodes: Episodes, skill: Skill, episode: int) -> list[Thing]:
    """A thing is rigid, so each radius that was asked for has a dashed ring of its own."""
    goals, circle = episodes.goals[episode].double().numpy(), circle_goals(skill)
    assert circle is not None
    laid_out = spans({goal.name: goal.size for goal in skill.perception.steering.goals})
    centre, radius = (next(s.offset for s in laid_out if s.name == goal.name) for goal in circle)
    turns = quat.from_yaw(np.linspace(0.0, 2.0 * np.pi, 2 * _DASHES, endpoint=False))
    rings, unturned = [], np.tile(_NO_TURN, (len(goals), 1))
    for radius_m in np.unique(goals[:, radius]):
        ends_m = quat.rotate(turns, np.array([radius_m, 0.0, 0.0])).reshape(-1, 2, 3)
        dashes = [
            Capsule(from_m=tuple(a), to_m=tuple(b), radius_m=_DASH_RADIUS_M) for a, b in ends_m
        ]
        place_m = goals[:, centre : centre + 3] * [1.0, 1.0, 0.0]
        place_m[goals[:, radius] != radius_m] = np.nan
        rings.append(Thing(dashes, GOAL_RGB, place_m, unturned))
    return rings


def _ground_m(episodes: Episodes, episode: int, points_m: Array) -> Array:
    """[...]: the way's height at points [..., 3]."""
    if (terrain := episodes.terrain) is None:
        return np.zeros(points_m.shape[:-1])
    x, y = (torch.tensor(points_m[..., axis]).float().reshape(-1, 1) for axis in range(2))
    levels_m = terrain.level(torch.tensor([episode]), x, y)
    return levels_m.double().numpy().reshape(points_m.shape[:-1])


def _blocks(episodes: Episodes, skill: Skill, episode: int) -> Solids:
    """A course is cut down to a lane, or its steps would hide the feet and its gaps be lines."""
    assert episodes.terrain is not None
    centre_m, half_size_m, rotation = episodes.terrain.courses[episode].arrays()
    if skill.settings.task == "cross":
        y_m = episodes.body_pos[episode, :, 0, 1].double().numpy()
        half_m = 0.5 * np.ptp(y_m) + _LANE * skill.kinematics.height_m
        middle_m = y_m.min() + 0.5 * np.ptp(y_m)
        is_wide = half_size_m[:, 1] > half_m + np.abs(middle_m - centre_m[:, 1])
        centre_m[is_wide, 1], half_size_m[is_wide, 1] = middle_m, half_m
    return boxes(centre_m, half_size_m, rotation)


def _arrow(episodes: Episodes, skill: Skill, episode: int, way: Array) -> Thing:
    """Along `way` [T, 3] from under the root, lying on the slope. A stick let go has none."""
    size_m, yaw = skill.kinematics.height_m, np.arctan2(way[:, 1], way[:, 0])
    from_m = episodes.body_pos[episode, :, 0].double().numpy()
    from_m[:, 2] = _ground_m(episodes, episode, from_m)
    reach_m = 0.5 * size_m
    ahead_m = from_m + quat.rotate(quat.from_yaw(yaw), np.array([reach_m, 0.0, 0.0]))
    half_pitch = 0.5 * np.arctan2(from_m[:, 2] - _ground_m(episodes, episode, ahead_m), reach_m)
    tilt = np.stack([np.cos(half_pitch), 0.0 * yaw, np.sin(half_pitch), 0.0 * yaw], axis=1)
    from_m[np.linalg.norm(way[:, :2], axis=1) <= DEAD_ZONE] = np.nan
    return Thing(arrow_shapes(size_m), GOAL_RGB, from_m, quat.multiply(quat.from_yaw(yaw), tilt))


def _captions(episodes: Episodes, skill: Skill, episode: int) -> tuple[str, ...]:
    """The hero's move, the skill that was chosen, or how the last blow or throw went."""
    command, table = episodes.command[episode].numpy(), skill.table
    if isinstance(skill.perception.steering, HeroSteering):
        moves = ["", *(move.name.partition("_off_")[0].replace("_", " ") for move in table.moves)]
        return tuple("knocked down" if row[DOWN_S] else moves[round(row[MOVE])] for row in command)
    if skill.settings.kicks:
        return tuple(kick_in_words(skill, row) for row in command)
    if skill.settings.handled_ball:
        return tuple(ball_skill(skill, row) for row in command)
    if skill.settings.task in CHOOSING or skill.settings.best_of_clips:
        return tuple(table.motions[round(row[0])].name for row in command)
    if not is_aimed(skill):
        return ()
    captions, attempts = np.full(len(command), "", object), episodes.attempts[episode].numpy()
    for step in np.flatnonzero(attempts * episodes.alive[episode].numpy()):
        until = step + round(_VERDICT_S * skill.settings.control_hz)
        captions[step:until] = "hit" if attempts[step] > 0 else "missed"
    return tuple(captions)
