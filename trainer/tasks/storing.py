"""A skill as text, so that a brain or a checkpoint needs none of the files it was made from."""

import base64
import json
from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import safetensors.numpy

from animation.baking.binding import Binding
from animation.characters.description import Character
from animation.motions.motion import Axis, BallTrack, Motion, MotionTable
from trainer.config.skill import SkillSettings
from trainer.tasks.skill import Skill
from trainer.tasks.source_frames import SourceFrames

_ARRAYS = ("root_pos", "root_quat", "joint_pos")
_BALL_ARRAYS = ("position_m", "touching")


def skill_to_text(skill: Skill) -> str:
    settings, motions = skill.settings.model_dump(mode="json"), skill.table.motions
    # A brain ships to players, who need not learn the designer's folders.
    settings["character"] = _without_folder(settings["character"])
    settings["motions"] = [_without_folder(entry) for entry in settings["motions"]]
    del settings["scene"]  # nor need they have the capture
    arrays = {
        f"{index}.{name}": np.ascontiguousarray(getattr(motion, name), dtype=np.float32)
        for index, motion in enumerate(motions)
        for name in _ARRAYS
    } | {
        f"{index}.ball.{name}": np.ascontiguousarray(getattr(motion.ball, name), dtype=np.float32)
        for index, motion in enumerate(motions)
        for name in _BALL_ARRAYS * bool(motion.ball)
    }
    return json.dumps(
        {
            "settings": settings,
            "character": skill.character.model_dump(mode="json"),
            "axes": [asdict(axis) for axis in skill.table.axes],
            "motions": [{"name": m.name, "fps": m.fps, "loops": bool(m.loops)} for m in motions],
            "frames": base64.b64encode(safetensors.numpy.save(arrays)).decode(),
            "bindings": [each and each.model_dump(exclude_none=True) for each in skill.bindings],
            "source_frames": [each and asdict(each) for each in skill.source_frames],
        }
    )


def _without_folder(entry: str | dict[str, Any]) -> str | dict[str, Any]:
    if isinstance(entry, dict):
        return entry | {"file": _without_folder(entry["file"])}
    return PureWindowsPath(entry).name


def skill_from_text(text: str) -> Skill:
    stored = json.loads(text)
    arrays = safetensors.numpy.load(base64.b64decode(stored["frames"]))

    def motion_of(index: int, facts: dict[str, Any]) -> Motion:
        facts = facts | {name: arrays[f"{index}.{name}"].astype(float) for name in _ARRAYS}
        motion = Motion(**facts)
        if f"{index}.ball.touching" not in arrays:
            return motion
        track = (arrays[f"{index}.ball.{name}"].astype(float) for name in _BALL_ARRAYS)
        return replace(motion, ball=BallTrack(*track))

    motions = tuple(motion_of(*each) for each in enumerate(stored["motions"]))
    character = Character.model_validate(stored["character"])
    bindings = tuple(each and Binding.model_validate(each) for each in stored.get("bindings", ()))
    if any(max(each.joint_of) >= len(character.bodies) for each in bindings if each):
        raise ValueError("a skeleton is bound to a body that the character lacks")
    return Skill(
        SkillSettings.model_validate(stored["settings"]),
        character,
        MotionTable(tuple(Axis(**axis) for axis in stored["axes"]), motions),
        bindings=bindings,
        source_frames=tuple(
            each and SourceFrames(**each) for each in stored.get("source_frames", ())
        ),
    )


def as_stored(skill: Skill) -> Skill:
    """With its motions rounded as storing rounds them, so that training sees what ships."""
    return replace(skill, table=skill_from_text(skill_to_text(skill)).table)
