"""Episodes and the character's looks, packed for the page's player. See page/player.js."""

import base64
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from animation.characters.skin import Skin
from animation.drawing.figure import SIDES_RGB, Figure
from animation.drawing.scenery import Scenery, Thing
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids
from trainer.evaluation.ball_play import drill_names
from trainer.evaluation.recording import reference_poses
from trainer.evaluation.scenery import places_to_go, reference_things, scenery_of
from trainer.reporting.trial import Trial

_STRUT_RGB = (70, 78, 98)
_MOST_CLIPS, _MOST_VERTICES, _CONTACTS = 4, 16_000, 16
_MOST_POSES = 28_000  # of one body and its ghost, at 28 bytes each
_FRAMES_HZ, _TYPICAL_S, _BEFORE_A_FAILURE_S = 30, 12.0, 5.0
_BEFORE_A_KNOCK_DOWN_S = 2.0
_FROM_FRONT_RAD = 2.0  # the player's first view is then of a hoop's front, from the shooter's right
_TOUCHING = 0.008  # in sizes of the character


@dataclass(frozen=True)
class Shown:
    label: str
    episode: int
    fails: bool
    is_knock_down: bool = False  # which is at the episode's end


def episodes_to_show(trial: Trial) -> list[Shown]:
    """A typical one of each drill or first clip, a failure unless one is, and a knock-down."""
    shown, clips = [], np.unique(trial.clip)
    drills = drill_names(trial.skill)
    for index, name in enumerate(drills[: trial.count]):
        episode = trial.typical(np.arange(trial.count) % len(drills) == index)
        shown.append(Shown(name, episode, not trial.survived[episode]))
    for clip in clips[: 0 if drills else _MOST_CLIPS]:
        episode = trial.typical(trial.clip == clip)
        label = trial.skill.table.motions[clip].name if len(clips) > 1 else "Typical episode"
        shown.append(Shown(label, episode, not trial.survived[episode]))
    if not trial.survived.all() and not any(each.fails for each in shown):
        shown.append(Shown("A failure", trial.typical(~trial.survived), True))
    if trial.is_hero:
        verdicts = trial.episodes.attempts.sum(dim=1).numpy()
        for label, among in (("Getting up", verdicts > 0), ("Not up in time", verdicts < 0)):
            if among.any():
                episode = trial.typical(among)
                shown.append(Shown(label, episode, bool(verdicts[episode] < 0), True))
    return shown


def replay(trial: Trial, shown: list[Shown], skin: Skin | None) -> dict[str, Any]:
    figure = Figure(trial.skill.character)
    solids = figure.solids
    colours = SIDES_RGB[figure.sides[solids.body]]
    colours[figure.is_strut] = _STRUT_RGB
    rest = solids.posed(*figure.kinematics.rest_pose())
    most_frames = max(2, _MOST_POSES // (len(shown) * len(figure.rest_quat)))
    return {
        "size": figure.size_m,
        "rest": _packed(figure.kinematics.rest_pose()[0]),
        "solids": _solids(rest, colours),
        "skin": skin and _skin(skin),
        "episodes": [_episode(trial, each, figure, most_frames) for each in shown],
    }


def _episode(trial: Trial, shown: Shown, figure: Figure, most_frames: int) -> dict[str, Any]:
    episodes, index, size_m = trial.episodes, shown.episode, figure.size_m
    stride, end = max(1, trial.skill.settings.control_hz // _FRAMES_HZ), trial.steps_of(index)
    motion, frame_s = trial.skill.table.motions[trial.clip[index]], stride * trial.step_s
    fell = bool(episodes.fell[index, -1])
    seconds = _BEFORE_A_FAILURE_S if fell else max(_TYPICAL_S, motion.seconds + 1.0)
    if shown.is_knock_down:
        seconds = (end - trial.on_its_feet[index].argmin()) * trial.step_s + _BEFORE_A_KNOCK_DOWN_S
    count = min(round(seconds / frame_s) + 1, most_frames, math.ceil(end / stride))
    steps = stride * np.arange(count)
    steps += (end - 1 - steps[-1]) * (fell or shown.is_knock_down)

    def own(values: Any) -> Array:
        return values[index].numpy()[steps].astype(float)

    def smoothed(values: Array, over_s: float) -> Array:
        # Mirrored through its ends, so that a steady walk is not held back there.
        margin = math.ceil(4 * over_s / frame_s)
        padded = np.pad(values, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
        return gaussian_filter1d(padded, over_s / frame_s, axis=0)[margin:-margin]

    pos, rot = own(episodes.body_pos), own(episodes.body_quat)
    whole_pos, whole_rot = reference_poses(episodes, trial.skill, index)
    ghost_pos, ghost_rot = whole_pos[steps], whole_rot[steps]
    # The reference covers its own ground, and would wander out of the picture.
    ghost_pos[..., :2] += smoothed(pos[:, 0, :2] - ghost_pos[:, 0, :2], 1.0)[:, None]
    whole_pos[steps] = ghost_pos
    its = Scenery(things=reference_things(episodes, trial.skill, index, whole_pos[:, 0]))
    scenery = scenery_of(episodes, trial.skill, index).only(steps)
    levels_m = [scenery.level_m(frame) for frame in range(count)]
    under = smoothed(np.column_stack([pos[:, 0, :2], levels_m]), 0.3)
    targets = [(thing.pos - under) * [1.0, 1.0, 0.0] for thing in scenery.things if thing.is_framed]
    focus = under + (0.5 * smoothed(targets[0], 1.0) if targets else 0.0)
    facing = own(episodes.facing)
    heading = smoothed(np.unwrap(np.arctan2(facing[:, 1], facing[:, 0]))[:, None], 1.2)
    for thing in scenery.things:
        if thing.has_front:
            heading[:] = quat.yaw(thing.quat[0]) + _FROM_FRONT_RAD
    goals = places_to_go(episodes, trial.skill, index)
    goal = np.zeros((count, 3)) if goals is None else goals[steps, 0]
    push = own(episodes.push_n)[:, :2] / (trial.push_newtons or 1.0)
    contacts = _contacts(figure, scenery, pos, rot, own(episodes.on_ground) > 0.0)
    contacts[..., :2] -= focus[:, None, :2]
    turns = quat.multiply(np.stack([rot, ghost_rot], axis=1), quat.inverse(figure.rest_quat))
    places = np.stack([pos, ghost_pos], axis=1) - focus[:, None, None]
    hull = figure.kinematics.hull_points(
        places + (focus - under)[:, None, None], np.stack([rot, ghost_rot], axis=1)
    )
    radii_m = figure.kinematics.hull_radii_m
    girths_m = (np.linalg.norm(hull[..., :2], axis=-1) + radii_m).max(axis=-1)
    top_m, girth_m = max((hull[..., 2] + radii_m).max(), 0.3 * size_m), np.percentile(girths_m, 75)
    if any(thing.followed_m for thing in scenery.things):  # a ball, and any hoop
        for thing in scenery.in_frame(pos[:, 0]):
            high_m = thing.solids.posed(thing.pos[:, None], thing.quat[:, None]).bounds_m()[1]
            top_m = max(top_m, high_m[..., 2].max())
    return {
        "frames": count,
        "frameSeconds": frame_s,
        "startSeconds": float(steps[0] * trial.step_s),
        "fell": fell,
        "culprits": np.flatnonzero(trial.forbidden_contacts(index) & fell).tolist(),
        "top": float(top_m),
        "girth": float(girth_m),
        "toTarget": 0.5 * float(np.linalg.norm(targets[0], axis=1).max()) if targets else 0.0,
        "blocks": scenery.blocks and _solids(scenery.blocks, np.zeros(3)),
        "things": [_thing(thing) for thing in scenery.things]
        + [_thing(thing) | {"isGhost": True} for thing in its.only(steps).things],
        "captions": scenery.captions,
        "hasGoal": goals is not None,
        "places": _packed(places),
        "turns": _packed(turns),
        "contacts": _packed(contacts),
        "track": _packed(np.hstack([focus, heading, push, goal]), np.float32),
    }


def _solids(solids: Solids, colours: Array) -> dict[str, Any]:
    """`colours` is [S, 3], or [3] for all."""
    colours = np.broadcast_to(colours, solids.centre_m.shape)
    columns = [solids.body, solids.radius_m, solids.half_size_m, solids.centre_m, colours]
    return _packed(np.column_stack([*columns, solids.axes.reshape(-1, 9)]), np.float32)


def _thing(thing: Thing) -> dict[str, Any]:
    return {
        "solids": _solids(thing.solids, thing.colours),
        "isClear": thing.opacity < 1.0,
        "poses": _packed(np.hstack([thing.quat, thing.pos]), np.float32),
    }


def _contacts(
    figure: Figure, scenery: Scenery, pos: Array, rot: Array, on_ground: NDArray[np.bool_]
) -> Array:
    """[T, C, 3]: x, y, and 1 where a point touches the ground there."""
    kinematics = figure.kinematics
    points = kinematics.hull_points(pos, rot)
    heights_m = scenery.clearance_m(points) - kinematics.hull_radii_m
    points[..., 2] = on_ground[:, kinematics.hull_body] & (heights_m < _TOUCHING * figure.size_m)
    first = np.argsort(-points[..., 2], axis=1, kind="stable")[:, :_CONTACTS]
    return np.take_along_axis(points, first[..., None], axis=1)


def _skin(skin: Skin) -> dict[str, Any]:
    kept, faces = simplified(skin, _MOST_VERTICES)
    return {
        "vertices": _packed(skin.vertices_m[kept]),
        "faces": _packed(faces, np.uint16),
        "bodies": _packed(skin.bodies[kept], np.uint16),
        "weights": _packed((255.0 * skin.weights[kept]).round(), np.uint8),
        "colours": _packed(skin.colours[kept], np.uint8),
    }


def simplified(skin: Skin, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The vertices to keep, and faces [T, 3] among them, by merging those of one body and cell."""
    kept = merged = np.arange(len(skin.vertices_m))
    body = np.take_along_axis(skin.bodies, skin.weights.argmax(axis=1)[:, None], axis=1)[:, 0]
    low_m, cells = skin.vertices_m.min(axis=0), 200.0
    within = (skin.vertices_m - low_m) / np.ptp(skin.vertices_m, axis=0).max()
    while len(kept) > most:
        key = (cells * within).astype(np.int64) @ [1, 2**8, 2**16] + 2**24 * body.astype(np.int64)
        _, kept, merged = np.unique(key, return_index=True, return_inverse=True)
        cells *= min(0.9, math.sqrt(most / len(kept)))
    faces = merged[skin.faces]
    return kept, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _packed(values: NDArray[Any], kind: type[np.number[Any]] = np.int16) -> dict[str, Any]:
    """Little-endian, in base 64. 16-bit integers are scaled to fill their range."""
    scale = 1.0
    if kind is np.int16:
        scale = float(np.abs(values).max(initial=1e-9)) / 32767
        values = (values / scale).round()
    content = values.astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return {"kind": np.dtype(kind).name, "scale": scale, "data": base64.b64encode(content).decode()}
