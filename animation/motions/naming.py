"""Names that tell a skill's motions apart, in a game's list of choices and in messages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from animation.motions.motion import Motion
from animation.numbering import numbered


def told_apart(motions: Sequence[Motion], files: Sequence[str]) -> list[Motion]:
    """A take's name that several files share gives way to the file's. What is left is numbered.

    Exporters give every take one name, such as "Take 001". Motions with a ball keep theirs, since
    those of one name are takes of one skill.
    """
    stems = [Path(file).stem for file in files]
    stems_by_name: dict[str, set[str]] = {}
    for motion, stem in zip(motions, stems, strict=True):
        stems_by_name.setdefault(motion.name, set()).add(stem)
    wanted = [
        stem if len(stems_by_name[motion.name]) > 1 else motion.name
        for motion, stem in zip(motions, stems, strict=True)
    ]
    return [
        replace(motion, name=name) if motion.ball is None else motion
        for motion, name in zip(motions, numbered(wanted, " "), strict=True)
    ]
