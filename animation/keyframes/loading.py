"""From a file of key poses to a motion of a character."""

from pathlib import Path

import numpy as np
from scipy.ndimage import binary_erosion

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.files.parsing import read_tree
from animation.files.tree import Key as Place
from animation.files.validation import refuse, validate
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.keyframes.channels import CENTRE, FIRST_JOINT, Channels
from animation.keyframes.contacts import Contacts
from animation.keyframes.description import Keyframes
from animation.keyframes.feet import foot_path
from animation.keyframes.solving import SOLVED_HEIGHT_M, Wishes, posed, solve
from animation.motions.motion import Motion
from animation.motions.ranges import clamped

KEYFRAME_SUFFIXES = (".yaml", ".yml")
_FPS = 60
_WORST_MISS = 0.01  # of the character's height, for a planted foot or a resting body


def load_keyframes(path: Path, character: Character) -> Motion:
    """Lengths grow with the character's height, and times with the root of that."""
    tree = read_tree(path)
    keyframes = validate(tree, Keyframes)
    height_m = Kinematics(character).height_m
    kinematics = Kinematics(character.resized(SOLVED_HEIGHT_M / height_m))
    channels = Channels(keyframes, kinematics)
    refuse(tree, channels.problems)
    scale = SOLVED_HEIGHT_M / (keyframes.height_m or height_m)
    wishes, times_s = _wishes(keyframes, channels, kinematics, scale)
    refuse(tree, _grounded_in_flight(kinematics, wishes, times_s))
    poses = solve(kinematics, wishes)
    poses[:, FIRST_JOINT:] = clamped(kinematics, poses[:, FIRST_JOINT:])
    refuse(tree, _feet_out_of_reach(keyframes, kinematics, wishes, poses, times_s))
    refuse(tree, _contacts_out_of_reach(kinematics, wishes, poses, times_s))
    if wishes.cycle_gain is not None:
        poses = np.vstack([poses, poses[0] + wishes.cycle_gain])
    body_pos, body_quat = posed(kinematics, poses)
    size = height_m / SOLVED_HEIGHT_M
    root = size * body_pos[:, 0], quat.continuous(body_quat[:, 0])
    return Motion(path.stem, wishes.fps / size**0.5, *root, poses[:, FIRST_JOINT:], keyframes.loop)


def _wishes(
    keyframes: Keyframes, channels: Channels, kinematics: Kinematics, scale: float
) -> tuple[Wishes, Array]:
    """What the keys ask for at `scale` times their size, and the file's time of each frame."""
    steps = 2 * round(keyframes.seconds * _FPS / 2)  # even, so that halves mirror frame for frame
    times_s = np.linspace(0.0, keyframes.seconds, steps + 1)[: -1 if keyframes.loop else None]
    curves, gain = channels.at(times_s), channels.cycle_gain()
    feet = []
    for index, foot in enumerate(kinematics.feet):
        if (placed := channels.is_placed(index, times_s)).any():
            own = curves[:, channels.foot(index)] * [scale, scale, scale, 1.0, 1.0]
            feet.append(foot_path(kinematics, foot, own, placed))

    poses, gain = (part[..., : FIRST_JOINT + kinematics.dof_count] for part in (curves, gain))
    gain[CENTRE] *= scale
    poses[:, FIRST_JOINT:] = clamped(kinematics, poses[:, FIRST_JOINT:])
    poses[:, CENTRE] = scale * poses[:, CENTRE] + kinematics.centre_of_mass(*kinematics.rest_pose())
    poses[:, 2] += kinematics.standing_root_height_m
    if not channels.keys[2]:
        poses[:, 2] -= kinematics.clearance(*posed(kinematics, poses)).min(axis=1)

    flying = np.zeros(len(times_s), dtype=bool)
    for start_s, end_s in keyframes.flights_s:
        aloft_s = (times_s - start_s) % keyframes.seconds if keyframes.loop else times_s - start_s
        flying |= (aloft_s > 1e-6) & (aloft_s < end_s - start_s - 1e-6)
    if keyframes.mirror == "halves":
        flying |= np.roll(flying, steps // 2)
    fps = steps / keyframes.seconds / scale**0.5
    cycle_gain = gain if keyframes.loop else None
    contacts = Contacts(kinematics, channels.resting(times_s))
    return Wishes(fps, poses, cycle_gain, feet, contacts, flying, keyframes.balance), times_s


def _grounded_in_flight(
    kinematics: Kinematics, wishes: Wishes, times_s: Array
) -> list[tuple[Place, str]]:
    """A body that is only just leaving or arriving does not count."""
    lift, resting = "Lift it, or set it 'free' just after take-off.", wishes.contacts.resting
    grounded = [(foot.body, foot.planted, lift) for foot in wishes.feet]
    grounded += [(b, resting[:, b], "Shorten its 'contacts_s'.") for b in wishes.contacts.bodies]
    return [
        (
            ("flights_s",),
            f"'{kinematics.names[body]}' is on the ground at {times_s[held][0]:.2f} s, in a "
            f"flight. {remedy}",
        )
        for body, down, remedy in grounded
        if (held := down & binary_erosion(wishes.flying, iterations=2)).any()
    ]


def _feet_out_of_reach(
    keyframes: Keyframes, kinematics: Kinematics, wishes: Wishes, poses: Array, times_s: Array
) -> list[tuple[Place, str]]:
    body_pos, problems = posed(kinematics, poses)[0], []
    for foot in wishes.feet:
        miss_m = foot.planted * np.linalg.norm(body_pos[:, foot.body] - foot.pos, axis=1)
        if miss_m.max() > _WORST_MISS * SOLVED_HEIGHT_M:
            time_s = times_s[miss_m.argmax()]
            nearest = np.argmin([abs(key.time_s - time_s) for key in keyframes.keys])
            place: Place = ("keys", int(nearest))
            sentence = (
                f"'{kinematics.names[foot.body]}' of the character '{kinematics.character.name}' "
                f"cannot reach its place at {time_s:.2f} s. Key it nearer, or set it 'free'."
            )
            problems.append((place, sentence))
    return problems


def _contacts_out_of_reach(
    kinematics: Kinematics, wishes: Wishes, poses: Array, times_s: Array
) -> list[tuple[Place, str]]:
    gaps_m = wishes.contacts.resting * kinematics.clearance(*posed(kinematics, poses))
    return [
        (
            ("contacts_s",),
            f"'{name}' of the character '{kinematics.character.name}' cannot reach the ground at "
            f"{times_s[gap_m.argmax()]:.2f} s. Key it lower there, or shorten its contact.",
        )
        for name, gap_m in zip(kinematics.names, gaps_m.T, strict=True)
        if gap_m.max() > _WORST_MISS * SOLVED_HEIGHT_M
    ]
