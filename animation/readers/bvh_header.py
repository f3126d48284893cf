"""The part of a BVH file before its frames: the hierarchy, the frame count and the frame time."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_DEPTH, MAX_JOINTS, MAX_MAGNITUDE
from animation.readers.source import Skeleton

MAX_HEADER_CHARACTERS = 4_000_000
_MOST_CHANNELS = 9
_MOST_NAME_WORDS = 50
_TOKEN = re.compile(r"[{}]|[^\s{}]+")
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_MOTION_HEADER = re.compile(
    r"\s*+motion\s++frames\s*+:?\s*+(?P<count>\S++)\s++frame\s*+time\s*+:?[^\S\n]*+(?P<time>\S+)",
    re.I,
)


@dataclass(frozen=True)
class Header:
    skeleton: Skeleton
    channels: tuple[tuple[int, str], ...]  # per column: its joint, and a name such as "zrotation"
    declared_frames: int
    frame_time_s: float
    end: int  # where in the text the frames begin
    may_be_lost: frozenset[int] = frozenset()  # joints whose channels need not hold numbers


def to_number(word: str) -> float:
    """A number with a decimal point or comma, or NaN if the word is no usable number."""
    try:
        value = float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan
    return value if abs(value) <= MAX_MAGNITUDE else np.nan


class _Words:
    """The text, word by word."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.start = self.end = 0

    def error(self, problem: str) -> InputError:
        line = self.text.count("\n", 0, self.start) + 1
        return InputError(
            f"{self.path}, line {line}: {problem}. Correct the line, or export the file again."
        )

    def peek(self) -> str:
        found = _TOKEN.search(self.text, self.end)
        return found[0].lower() if found else ""

    def next(self) -> str:
        found = _TOKEN.search(self.text, self.end)
        if not found:
            raise self.error("the file is cut off before its frames")
        self.start, self.end = found.span()
        return found[0]

    def expect(self, keyword: str) -> None:
        if (word := self.next()).lower() != keyword.lower():
            raise self.error(f"expected '{keyword}' but found '{word[:40]}'")

    def name(self) -> str:
        """The words up to the line's end or a brace."""
        words = []
        while (found := _TOKEN.search(self.text, self.end)) and found[0] != "{":
            if "\n" in self.text[self.end : found.start()]:
                break
            words.append(self.next())
            if len(words) > _MOST_NAME_WORDS:
                raise self.error("expected a name, and then '{'")
        return " ".join(words).strip("\"'")

    def offset(self) -> Array:
        self.expect("OFFSET")
        words = [self.next() for _ in range(3)]
        values = np.array([to_number(word) for word in words])
        if np.isnan(values).any():
            raise self.error(f"OFFSET needs three finite numbers, not '{' '.join(words)[:80]}'")
        return values

    def channels(self) -> list[str]:
        self.expect("CHANNELS")
        count, names = self.next(), []
        while _CHANNEL.fullmatch(self.peek()):
            names.append(self.next().lower())
            if len(names) > _MOST_CHANNELS:
                raise self.error(f"a joint has at most {_MOST_CHANNELS} channels")
        if to_number(count) != len(names):
            raise self.error(
                f"CHANNELS says {count[:40]} but is followed by {len(names)} known names, "
                "such as Xposition or Zrotation"
            )
        return names


def read_header(path: Path, text: str) -> Header:
    words = _Words(path, text)
    opening = re.search(r"^[^\S\n]*+hierarchy\b", text, re.I | re.M)
    if not opening:
        raise InputError(
            f"{path} is not a BVH file: no line says HIERARCHY. Export the animation as BVH."
        )
    if not re.search(r"\bmotion\b", text, re.I):
        if len(text) >= MAX_HEADER_CHARACTERS:
            raise InputError(
                f"{path}: no line says MOTION in the first {MAX_HEADER_CHARACTERS:,} characters, "
                "which is the limit for the hierarchy. Export it again, with fewer joints."
            )
        words.start = len(text.rstrip())
        raise words.error("the file is cut off, or holds only a skeleton: no line says MOTION")
    words.start, words.end = opening.span()
    skeleton, channels = _read_hierarchy(words)

    found = _MOTION_HEADER.match(text, words.end)
    words.next()
    if not found:
        raise words.error("expected the lines 'MOTION', 'Frames: N' and 'Frame Time: SECONDS'")
    count, frame_time_s = to_number(found["count"]), to_number(found["time"])
    if not (count >= 0 and count.is_integer()):
        words.start = found.start("count")
        raise words.error(
            f"the frame count must be a whole number of ordinary size, not '{found['count'][:40]}'"
        )
    if not 1e-5 <= frame_time_s <= 5.0:
        words.start = found.start("time")
        raise words.error(
            f"the frame time must be in seconds, such as 0.0333, not '{found['time'][:40]}'"
        )
    if not channels:
        raise InputError(f"{path} animates no joint. Export it again with its animation.")
    return Header(skeleton, tuple(channels), int(count), frame_time_s, found.end())


def _read_hierarchy(words: _Words) -> tuple[Skeleton, list[tuple[int, str]]]:
    names: list[str] = []
    parents, offsets, tips, channels = [], [], {}, []
    open_joints: list[int] = []
    while open_joints or not names or words.peek() == "root":
        word = words.next()
        if word.lower() == ("joint" if open_joints else "root"):
            if len(names) == MAX_JOINTS:
                raise words.error(f"there are more than {MAX_JOINTS} joints")
            if len(open_joints) == MAX_DEPTH:
                raise words.error(f"joints are nested more than {MAX_DEPTH} deep")
            parents.append(open_joints[-1] if open_joints else -1)
            open_joints.append(len(names))
            names.append(words.name())
            words.expect("{")
            offsets.append(words.offset())
            if words.peek() == "channels":
                channels += [(open_joints[-1], name) for name in words.channels()]
        elif open_joints and word.lower() in ("end", "endsite"):
            words.name()
            words.expect("{")
            tips[open_joints[-1]] = words.offset()
            words.expect("}")
        elif open_joints and word == "}":
            open_joints.pop()
        else:
            expected = "'JOINT', 'End Site' or '}'" if open_joints else "'ROOT'"
            raise words.error(f"expected {expected} but found '{word[:40]}'")
    rest_quat = np.tile(quat.IDENTITY, (len(names), 1))
    return Skeleton(tuple(names), tuple(parents), np.array(offsets), rest_quat, tips), channels
