"""A skill as text, so that a brain or a checkpoint needs none of the files it was made from."""

import base64
import json
from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import safetensors.numpy
from pydantic import TypeAdapter
from safetensors import SafetensorError

from animation.baking.binding import Binding
from animation.characters.description import Character
from animation.files.plain_json import from_json
from animation.motions.motion import Axis, BallTrack, Motion, MotionTable
from animation.readers.limits import MAX_MAGNITUDE
from trainer.config.skill import SkillSettings
from trainer.tasks.skill import Skill
from trainer.tasks.source_frames import SourceFrames

_ARRAYS = ("root_pos", "root_quat", "joint_pos")
_BALL_ARRAYS = ("position_m", "touching")
_MOST_FPS = 1e5
_AXES, _SOURCE_FRAMES = TypeAdapter(tuple[Axis, ...]), TypeAdapter(tuple[SourceFrames | None, ...])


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
    """`text` may be anyone's, so call this within `blaming_the_input`."""
    stored = from_json(text)
    try:
        arrays = safetensors.numpy.load(base64.b64decode(stored["frames"]))
    except SafetensorError as error:
        raise ValueError("its frames cannot be read") from error
    if stored["settings"].get("scene"):
        raise ValueError("it names a file to open")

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
    table = MotionTable(_AXES.validate_python(stored["axes"]), motions)
    _check_table(table)
    return Skill(
        SkillSettings.model_validate(stored["settings"]),
        character,
        table,
        bindings=bindings,
        source_frames=_SOURCE_FRAMES.validate_python(stored.get("source_frames", ())),
    )


def check_playable(skill: Skill) -> None:
    """Trips now over a stored skill whose parts do not fit each other. What it bakes is kept."""
    skill.make_task(1, scoring=True)


def _check_table(table: MotionTable) -> None:
    """Its sizes decide how much memory baking takes."""
    spans = all(axis.count > 1 and axis.low < axis.high for axis in table.axes)
    if not spans or table.grid_size > len(table.motions):
        raise ValueError("its motions do not fill their grid")
    for motion in table.motions:
        arrays = [getattr(motion, name) for name in _ARRAYS]
        arrays += [getattr(motion.ball, name) for name in _BALL_ARRAYS if motion.ball]
        if not (
            isinstance(motion.name, str)
            and 1.0 / _MOST_FPS < motion.fps < _MOST_FPS
            and motion.frame_count > 1
            and all(each.ndim == 2 and len(each) == motion.frame_count for each in arrays)
            and all((np.abs(each) < MAX_MAGNITUDE).all() for each in arrays)
        ):
            raise ValueError("a motion has impossible frames")


def as_stored(skill: Skill) -> Skill:
    """With its motions rounded as storing rounds them, so that training sees what ships."""
    return replace(skill, table=skill_from_text(skill_to_text(skill)).table)
