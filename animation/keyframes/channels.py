"""A file's keys, sorted into one curve for each number that they set on a character."""

import itertools
from collections.abc import Iterator

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.characters.symmetry import POSITION_SIGNS, ROTATION_SIGNS, Symmetry, find_symmetry
from animation.errors import suggest
from animation.files.tree import Key as Place
from animation.geometry.quaternions import Array
from animation.keyframes.curves import looped_curve, open_curve
from animation.keyframes.description import FootKey, Key, Keyframes
from animation.motions.signals import Mask

CENTRE, ROOT, FIRST_JOINT = slice(0, 3), slice(3, 6), 6
_FOOT_SIGNS = np.array([*POSITION_SIGNS, 1.0, -1.0, 1.0])  # X, Y, Z, pitch, yaw, and 1 if placed
_DECIMALS = 6  # of a second: a key and an image this near are at one time


class Channels:
    """C curves, in the file's metres and seconds, and in radians.

    They are the centre of mass, the root's angles, the joint coordinates, and six for each foot.
    What does not fit the character is listed in `problems`.
    """

    def __init__(self, keyframes: Keyframes, kinematics: Kinematics) -> None:
        self._file, self._kinematics = keyframes, kinematics
        self._first_foot = FIRST_JOINT + kinematics.dof_count
        count = self._first_foot + len(_FOOT_SIGNS) * len(kinematics.feet)
        self.keys: list[dict[float, float]] = [{} for _ in range(count)]
        self.problems: list[tuple[Place, str]] = list(_timing_problems(keyframes))
        self._travel = np.zeros(count)
        for first in (0, *range(self._first_foot, count, len(_FOOT_SIGNS))):
            self._travel[first : first + 2] = keyframes.travel_m
        written = [
            (("keys", index, *place), key.time_s, channel, value)
            for index, key in enumerate(keyframes.keys)
            for place, values in self._read(index, key)
            for channel, value in values.items()
        ]
        for entry in written:
            self._add(*entry, "is keyed twice at this time. Remove one.")
        for name in keyframes.contacts_s:
            if name not in kinematics.names:
                who, hint = kinematics.character.name, suggest(name, kinematics.names)
                sentence = f"the character '{who}' has no such body. {hint}"
                self.problems.append((("contacts_s", name), sentence))
        self._symmetry = None if keyframes.mirror == "none" else find_symmetry(kinematics)
        if keyframes.mirror != "none":
            self._add_images(written)

    def at(self, times_s: Array) -> Array:
        """[F, C]. A curve with no keys stays at rest, and travels along."""
        curves = np.outer(times_s / self._file.seconds, self._travel)
        for channel, (keys, gain) in enumerate(zip(self.keys, self.cycle_gain(), strict=True)):
            if keys and self._file.loop:
                curves[:, channel] = looped_curve(keys, times_s, self._file.seconds, gain)
            elif keys:
                curves[:, channel] = open_curve(keys, times_s)
        return curves

    def cycle_gain(self) -> Array:
        """[C]: what a cycle adds, which is its travel, and the whole turns that the root makes."""
        gain = self._travel.copy()
        for channel in range(ROOT.start, ROOT.stop):
            if keys := self.keys[channel]:
                turns = (keys[max(keys)] - keys[min(keys)]) / (2 * np.pi)
                gain[channel] = 2 * np.pi * round(turns)
        return gain

    def foot(self, index: int) -> slice:
        """The X, Y, Z, pitch and yaw of one of the character's feet."""
        first = self._first_foot + len(_FOOT_SIGNS) * index
        return slice(first, first + len(_FOOT_SIGNS) - 1)

    def is_placed(self, index: int, times_s: Array) -> Mask:
        """[F]: true unless the foot's key before or after is `free`, or it has none."""
        keys = self.keys[self.foot(index).stop]
        if not keys:
            return np.zeros(len(times_s), dtype=bool)
        at_s, placed = np.array(sorted(keys.items())).T
        period_s = self._file.seconds if self._file.loop else None
        return np.interp(times_s, at_s, placed, period=period_s) > 1.0 - 1e-4

    def resting(self, times_s: Array) -> Mask:
        """[F, B]: the bodies that `contacts_s` puts on the ground, and their mirror images."""
        file, names = self._file, self._kinematics.names
        resting = np.zeros((len(times_s), len(names)), dtype=bool)
        for name, spans_s in file.contacts_s.items():
            body = names.index(name)
            delays_s = [(body, 0.0)]
            if self._symmetry:
                later_s = file.seconds / 2 if file.mirror == "halves" else 0.0
                delays_s.append((self._symmetry.bodies[body], later_s))
            for (each, later_s), (start_s, end_s) in itertools.product(delays_s, spans_s):
                since_s = np.round(times_s - start_s - later_s, _DECIMALS)
                since_s = since_s % file.seconds if file.loop else since_s
                resting[:, each] |= (since_s >= 0.0) & (since_s < end_s - start_s + 1e-6)
        return resting

    def _read(self, index: int, key: Key) -> Iterator[tuple[Place, dict[int, float]]]:
        kinematics, who = self._kinematics, f"the character '{self._kinematics.character.name}'"

        def object_to(block: str, name: str, sentence: str) -> None:
            if not any(place[-2:] == (block, name) for place, _ in self.problems):
                self.problems.append((("keys", index, block, name), sentence))

        if key.centre_m:
            yield ("centre_m",), dict(enumerate(key.centre_m))
        if key.root_deg:
            yield ("root_deg",), dict(enumerate(np.radians(key.root_deg), ROOT.start))
        for name, angles in key.joints_deg.items():
            if name == kinematics.names[0]:
                object_to("joints_deg", name, "is the root, which 'root_deg' turns.")
            elif name not in kinematics.names:
                hint = suggest(name, kinematics.names[1:])
                object_to("joints_deg", name, f"{who} has no such body. {hint}")
            else:
                yield ("joints_deg", name), self._joint(kinematics.names.index(name), angles)
        feet = kinematics.character.feet
        for name, foot in key.feet.items():
            if name not in feet:
                object_to("feet", name, f"{who} has no such foot. {suggest(name, feet)}")
                continue
            channels = self.foot(feet.index(name))
            values = {channels.stop: 0.0}
            if isinstance(foot, FootKey):
                turn_rad = np.radians([foot.pitch_deg, foot.yaw_deg])
                values = dict(enumerate([*foot.at_m, *turn_rad, 1.0], channels.start))
            yield ("feet", name), values

    def _joint(self, body: int, angles_deg: float | tuple[float, ...]) -> dict[int, float]:
        """One number turns a hinge, or pitches a ball. A joint takes the part that it can make."""
        dofs = self._kinematics.dofs_of(body)
        axes = self._kinematics.dof_axes[dofs, body]
        if isinstance(angles_deg, tuple):
            rotvec = np.radians(angles_deg)
        else:
            rotvec = np.radians(angles_deg) * (axes[0] if len(dofs) == 1 else np.eye(3)[1])
        return {FIRST_JOINT + dof: angle for dof, angle in zip(dofs, axes @ rotvec, strict=True)}

    def _add(self, place: Place, time_s: float, channel: int, value: float, clash: str) -> None:
        if self._file.loop and round(time_s - self._file.seconds, _DECIMALS) >= 0.0:
            time_s, value = time_s - self._file.seconds, value - self._travel[channel]
        known = self.keys[channel].setdefault(abs(round(time_s, _DECIMALS)), value)
        if abs(known - value) > 1e-6 and (place, clash) not in self.problems:
            self.problems.append((place, clash))

    def _add_images(self, written: list[tuple[Place, float, int, float]]) -> None:
        if self._symmetry is None:
            name = self._kinematics.character.name
            sentence = f"the two sides of the character '{name}' differ. Key both, with no mirror."
            self.problems.append((("mirror",), sentence))
            return
        opposites, signs = self._opposites(self._symmetry)
        later = 0.5 if self._file.mirror == "halves" else 0.0
        clash = "disagrees with the mirror image of itself or of another key. Key one side only."
        for place, time_s, channel, value in written:
            image = signs[channel] * value + later * self._travel[channel]
            self._add(place, time_s + later * self._file.seconds, opposites[channel], image, clash)

    def _opposites(self, symmetry: Symmetry) -> tuple[list[int], Array]:
        feet = self._kinematics.feet
        opposites = [*range(FIRST_JOINT), *(FIRST_JOINT + dof for dof in symmetry.dofs)]
        for foot in feet:
            other = self.foot(feet.index(symmetry.bodies[foot]))
            opposites += range(other.start, other.stop + 1)
        signs = [POSITION_SIGNS, ROTATION_SIGNS, symmetry.dof_signs, *[_FOOT_SIGNS] * len(feet)]
        return opposites, np.concatenate(signs)


def _timing_problems(file: Keyframes) -> Iterator[tuple[Place, str]]:
    for index, key in enumerate(file.keys):
        if file.loop and key.time_s == file.seconds:
            yield ("keys", index, "time_s"), "a loop ends as it begins. Key that pose at 0."
        elif key.time_s > file.seconds:
            yield ("keys", index, "time_s"), f"is after the end, at {file.seconds:g} s."
    lists = [
        (("flights_s",), file.flights_s, "take-off, landing"),
        *((("contacts_s", name), spans, "down, up") for name, spans in file.contacts_s.items()),
    ]
    for place, spans_s, ends in lists:
        for index, (start_s, end_s) in enumerate(spans_s):
            if not 0.0 <= start_s < end_s <= file.seconds + file.loop * min(start_s, file.seconds):
                yield (*place, index), f"must be [{ends}], within {file.seconds:g} s."
    if file.mirror == "halves" and not file.loop:
        yield ("mirror",), "'halves' is for a loop. Add 'loop: true'."
    if file.mirror != "none" and file.travel_m[1]:
        yield ("travel_m",), "a mirrored motion cannot travel sideways. Remove 'mirror'."
