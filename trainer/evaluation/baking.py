"""`footwork bake`: runs a brain as scoring does, and writes what happened as an animation."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np

from animation.baking.binding import Binding
from animation.baking.posing import bake_motion
from animation.baking.targets import bind_bodies, bind_model, skin_as_meshes
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.motions.looping import close_loop, cropped
from animation.motions.motion import Motion
from animation.motions.placing import from_origin
from animation.readers.formats import read_clip, read_model
from animation.readers.limits import MAX_JOINT_FRAMES
from animation.readers.model import SkinnedMesh
from animation.writers.formats import write_clip
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.scenery import CHOOSING, is_aimed
from trainer.evaluation.showing import (
    clear_the_stage,
    clip_index,
    drill_of,
    keeping_to,
    motion_of_drill,
    play_clip,
    straight_ahead,
    task_seconds,
)
from trainer.runs.skins import find_skin
from trainer.tasks.skill import Skill

FORMAT_VERSION = 1
_LOOP_S, _SEARCH_S, _SETTLING_S = 5.0, 12.0, 2.0
_LEAST_TRAVEL = 0.15  # of the character's height


def bake_brain(
    brain: Path,
    output: Path,
    *,
    seconds: float | None = None,
    seed: int = 0,
    push_newtons: float = 0.0,
    fps: float | Literal["source"] | None = None,
    clip: str | None = None,
    skeleton: Path | None = None,
    bones: Mapping[str, str] | None = None,
    loop: bool = False,
    in_place: bool = False,
) -> dict[str, Any]:
    """Writes `output`, and returns what it holds."""
    file, warnings = BrainFile(brain), []
    if file.skill.settings.task == "cross":
        warnings.append("An animation holds no ground, so it is baked on a level floor.")
    clear_the_stage(file)
    skill, control_hz = file.skill, file.skill.settings.control_hz
    episode, drill = drill_of(skill, clip) or (clip_index(skill, clip), None)
    index = motion_of_drill(skill, episode) if drill else episode
    reference = skill.table.motions[index]
    is_medley = skill.settings.task in CHOOSING and clip is None
    if loop and is_medley:
        raise InputError("This brain changes its skill as it goes. Name one to loop with --clip.")
    # These come round to their start by themselves.
    if loop and not (reference.loops or is_aimed(skill) or skill.settings.task in CHOOSING):
        raise InputError(
            f"'{reference.name}' does not repeat, so it has no cycle. Leave out --loop, or train "
            "it with --set clips.loop=true."
        )
    own = 0 if drill or skill.settings.kicks else index
    binding, meshes = _target(brain, skill, own, skeleton, bones)
    if fps == "source" and not binding.fps:
        raise InputError(f"No frame rate is known for {binding.source}. Give --fps a number.")
    rate = (binding.fps if fps == "source" else fps) or control_hz
    if is_medley or (skill.settings.task == "hero" and not loop):
        seconds = seconds or task_seconds(skill)
    seconds = seconds or _usual_seconds(reference, loop, control_hz)
    if seconds * rate * len(binding.joints) > MAX_JOINT_FRAMES:
        raise InputError(
            f"{seconds:g} s at {rate:g} frames a second, for {len(binding.joints)} joints, are "
            f"more than {MAX_JOINT_FRAMES:,} keys. Lower --seconds or --fps."
        )

    director = keeping_to(skill, clip) or (straight_ahead(skill) if loop else None)
    played = play_clip(file, episode, seconds, seed, push_newtons, director)
    alive, fell = int(played.alive[-1].sum()), bool(played.fell[-1, -1])
    motion = cropped(_as_motion(skill, played, output.stem), slice(max(alive + fell, 2)))
    fell_at_s = motion.seconds if fell else None
    if loop:
        turn_rad = reference.cycle_turn_rad if skill.settings.task == "imitate" else 0.0
        phase = played.phase[-1, :alive].double().numpy()
        if cycle := _best_cycle(skill, motion, phase, turn_rad):
            motion = cycle
        else:
            warnings.append("It finished no whole cycle, so the file does not loop.")
    if fell:
        outcome = "The cycle is from before that" if motion.loops else "The file ends there"
        warnings.append(
            f"The character fell after {fell_at_s:.2f} s. {outcome}. Try another --seed"
            f"{', a weaker --push' if push_newtons else ''}, or train for longer."
        )
    baked = bake_motion(skill.kinematics, binding, motion, rate, in_place)
    write_clip(output, baked, meshes)
    is_bvh = output.suffix.lower() == ".bvh"
    return {
        "format_version": FORMAT_VERSION,
        "file": output,
        "skeleton": binding.source,
        "joints": len(binding.joints),
        "meshes": 0 if is_bvh else len(meshes),
        "frames": baked.frame_count,
        "fps": rate,
        "seconds": baked.seconds,
        "loops": motion.loops,
        "metres_per_unit": binding.scale_m / (1.0 if is_bvh else binding.metres_per_unit),
        "seed": seed,
        "push_newtons": push_newtons,
        "fell_at_s": fell_at_s,
        "bone_match": {
            skill.kinematics.names[body]: binding.joints[joint].name
            for body, joint in binding.joint_of.items()
        },
        "warnings": warnings,
    }


def _target(
    brain: Path, skill: Skill, index: int, skeleton: Path | None, bones: Mapping[str, str] | None
) -> tuple[Binding, Sequence[SkinnedMesh]]:
    kinematics = skill.kinematics
    if skeleton:
        model = read_model(skeleton)
        try:
            take = read_clip(skeleton)
        except InputError:  # it has no animation, or several
            take = None
        try:
            return bind_model(kinematics, model, take, bones), model.meshes
        except InputError as error:  # the pairing's advice is worded for training
            raise InputError(str(error).replace("add --char", "train with --char")) from None
    if bones:
        raise InputError("--bone matches the joints of --skeleton FILE. Add that, or leave it out.")
    binding = (skill.bindings and skill.bindings[index]) or bind_bodies(kinematics)
    skin = find_skin(brain, skill.character)
    return binding, skin_as_meshes(kinematics, binding, skin) if skin else ()


def _usual_seconds(reference: Motion, loop: bool, control_hz: int) -> float:
    if loop:
        return max(_SEARCH_S, _SETTLING_S + 3.0 * reference.seconds)
    length_s = max(_LOOP_S, reference.seconds) if reference.loops else reference.seconds
    return (np.ceil(length_s * control_hz - 1e-6) + 1.0) / control_hz


def _as_motion(skill: Skill, played: Episodes, name: str) -> Motion:
    """The last episode."""
    kinematics, body_quat = skill.kinematics, quat.unit(played.body_quat[-1].double().numpy())
    local = quat.multiply(quat.inverse(body_quat[:, kinematics.parents]), body_quat)
    root = played.body_pos[-1, :, 0].double().numpy(), quat.continuous(body_quat[:, 0])
    return Motion(name, skill.settings.control_hz, *root, kinematics.joint_pos(local), loops=False)


def _best_cycle(skill: Skill, motion: Motion, phase: quat.Array, turn_rad: float) -> Motion | None:
    """Of the cycles after the start has worn off, the one that most nearly ends as it began."""
    cycles, times_s = np.unwrap(phase, period=1.0), np.arange(len(phase)) / motion.fps
    if len(cycles) < 2:
        return None
    starts_s = np.interp(np.arange(int(cycles[-1]) + 1), cycles, times_s)
    spans_s = list(pairwise(starts_s))
    spans_s = [span for span in spans_s if span[0] >= _SETTLING_S] or spans_s

    def cycle(start_s: float, end_s: float) -> Motion:
        steps = max(round((end_s - start_s) * motion.fps), 2)
        poses = motion.sample(np.linspace(start_s, end_s, steps + 1))
        return Motion(motion.name, steps / (end_s - start_s), *poses, loops=True)

    def seam_rad(cycle: Motion) -> float:
        gap_rad = np.abs(cycle.joint_pos[-1] - cycle.joint_pos[0]).max()
        return gap_rad + abs(quat.yaw(quat.from_yaw(cycle.cycle_turn_rad - turn_rad)))

    if not spans_s:
        return None
    best = close_loop(skill.kinematics, min((cycle(*span) for span in spans_s), key=seam_rad))
    return from_origin(best, _LEAST_TRAVEL * skill.kinematics.height_m)
