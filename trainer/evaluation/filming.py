"""`footwork video`: runs a brain as scoring does, and films what happened."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from animation.drawing.camera import View
from animation.drawing.scenery import Scenery
from animation.errors import InputError
from animation.files.atomic import replacing
from animation.filming.film import Film
from animation.filming.floor import FINE, PLAIN
from animation.filming.gif import choose_palette, write_gif
from animation.filming.mp4 import write_mp4
from animation.filming.take import Poses, Shove, Take
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.cores import usable_cores
from env_bridge.splats.options import SceneSource
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.recording import reference_poses
from trainer.evaluation.scenery import (
    CHOOSING,
    in_its_capture,
    places_to_go,
    reference_things,
    scenery_of,
)
from trainer.evaluation.showing import clip_index, drill_of, keeping_to, play_clip, task_seconds
from trainer.runs.skins import find_skin
from trainer.tasks.skill import Skill

FORMAT_VERSION = 1
_MP4_SIZE_PX, _MP4_FPS = (960, 540), 30
_GIF_SIZE_PX, _GIF_FPS, _GIF_COLOURS = (640, 360), 25, 96
_CAPTURE_GIF_COLOURS = 255
_MOST_GIF_FPS = 50  # browsers slow down any GIF that is faster
_LOOP_S, _EVENTFUL_S, _AFTER_S = 6.0, 12.0, 0.5
_MOST_THREADS = 4  # Python's lock leaves nothing for more to do


def film_brain(
    brain: Path,
    output: Path,
    *,
    seconds: float | None = None,
    seed: int = 0,
    push_newtons: float = 0.0,
    size_px: tuple[int, int] | None = None,
    fps: int | None = None,
    view: View = "three_quarter",
    speed: float = 1.0,
    ghost: bool = False,
    shapes: bool = False,
    clip: str | None = None,
    gif_colours: int | None = None,
    football: bool | None = None,
    scene: SceneSource | None = None,
    rods: bool = False,
) -> dict[str, Any]:
    """Writes `output`, and returns what it holds."""
    is_gif, warnings = output.suffix.lower() == ".gif", []
    width, height = size_px or (_GIF_SIZE_PX if is_gif else _MP4_SIZE_PX)
    fps = fps or (_GIF_FPS if is_gif else _MP4_FPS)
    if is_gif and fps > _MOST_GIF_FPS:
        raise InputError(
            f"Browsers slow down a GIF of more than {_MOST_GIF_FPS} frames a second. "
            "Lower --fps, or write an .mp4 file."
        )
    if not is_gif and (width % 2 or height % 2):
        width, height = width + width % 2, height + height % 2
        warnings.append(f"Players need an MP4's sides to be even, so it is {width}x{height}.")
    file = BrainFile(brain)
    skill = file.skill = file.skill.with_football(football).in_scene(None, scene=scene)
    index, drill = drill_of(skill, clip) or (clip_index(skill, clip), None)
    name = drill or skill.table.motions[index].name
    skin = None if shapes else find_skin(brain, skill.character)
    changes_clip = skill.settings.task in (*CHOOSING, "hero") or (
        skill.settings.handled_ball and not drill
    )
    with replacing(output) as partial:
        is_cut = not seconds and drill is not None
        seconds = seconds or usual_seconds(skill, index, push_newtons)
        played = play_clip(file, index, seconds, seed, push_newtons, keeping_to(skill, clip))
        span = _until_judged(played, skill, index) if is_cut else slice(None)
        take = take_of(played, skill, index, ghost, span)
        root_m = take.poses.body_pos[:, 0]
        take = replace(take, scenery=in_its_capture(take.scenery, skill, root_m, rods))
        floor = PLAIN if is_gif else FINE
        film = Film(skill.character, take, (width, height), fps, view, speed, skin, floor)
        gif_colours = gif_colours or (_CAPTURE_GIF_COLOURS if skill.scene else _GIF_COLOURS)
        write_film(film, partial, gif_colours if is_gif else None)
    if take.ends_in_fall:
        warnings.append(
            f"The character fell after {take.last_s:.2f} s. The film ends there. Try another --seed"
            f"{', a weaker --push' if push_newtons else ''}, or train for longer."
        )
    return {
        "format_version": FORMAT_VERSION,
        "file": output,
        "bytes": output.stat().st_size,
        "width": width,
        "height": height,
        "frames": film.frame_count,
        "fps": fps,
        "seconds": film.frame_count / fps,
        "clip": name if clip or not changes_clip else None,
        "drawn_as": "skin" if skin else "shapes",
        "seed": seed,
        "push_newtons": push_newtons,
        "shoves_at_s": [shove.start_s for shove in take.shoves],
        "fell_at_s": take.last_s if take.ends_in_fall else None,
        "warnings": warnings,
    }


def usual_seconds(skill: Skill, index: int, push_newtons: float) -> float:
    """A one-shot to its end; a loop for a while, and longer if there are goals or shoves to see."""
    if seconds := task_seconds(skill):
        return seconds
    motion = skill.table.motions[index]
    if not motion.loops:
        return motion.seconds + 1.0 / skill.settings.control_hz
    is_led = any(goal.kind in ("position", "direction") for goal in skill.perception.steering.goals)
    return max(motion.seconds, _EVENTFUL_S if is_led or push_newtons else _LOOP_S)


def _until_judged(played: Episodes, skill: Skill, episode: int) -> slice:
    """And a moment longer. A short drill would leave the character standing about."""
    judged = np.flatnonzero(played.attempts[episode].numpy())
    return slice(judged[0] + round(_AFTER_S * skill.settings.control_hz) if len(judged) else None)


def play_take(file: BrainFile, index: int, seconds: float, seed: int, push_newtons: float) -> Take:
    """One episode of the clip `index`, up to its fall if it has one."""
    return take_of(play_clip(file, index, seconds, seed, push_newtons), file.skill, index)


def take_of(
    played: Episodes, skill: Skill, episode: int, ghost: bool = False, span: slice = slice(None)
) -> Take:
    """`span` keeps only some of its steps."""
    control_hz, fell = skill.settings.control_hz, bool(played.fell[episode, -1])
    count = max(int(played.alive[episode].sum()) + fell, 1)
    steps = np.arange(count)[span]
    body_pos, body_quat, push_n = (
        part[episode].double().numpy()[steps]
        for part in (played.body_pos, played.body_quat, played.push_n)
    )
    places_m = places_to_go(played, skill, episode)
    reference = reference_poses(played, skill, episode) if ghost else None
    its = reference_things(played, skill, episode, reference[0][:, 0]) if reference else ()
    return Take(
        control_hz,
        Poses(body_pos, quat.unit(body_quat)),
        Poses(reference[0][steps], reference[1][steps]) if reference else None,
        None if places_m is None else places_m[steps],
        _shoves(push_n, control_hz),
        ends_in_fall=fell and int(steps[-1]) == count - 1,
        scenery=scenery_of(played, skill, episode).only(steps),
        reference_things=Scenery(things=its).only(steps).things,
    )


def _shoves(push_n: Array, control_hz: int) -> tuple[Shove, ...]:
    """From the force [T, 3] that acted in the step before each state."""
    edges = np.flatnonzero(np.diff(push_n.any(axis=1), prepend=False, append=False))
    return tuple(
        Shove((first - 1) / control_hz, (after - 1) / control_hz, push_n[first])
        for first, after in edges.reshape(-1, 2).tolist()
    )


def write_film(film: Film, path: Path, gif_colours: int | None) -> None:
    """An MP4 if there are no `gif_colours`."""
    threads, console = min(usable_cores(), _MOST_THREADS), Console(stderr=True)
    frames = track(
        film.frames(range(film.frame_count), threads),
        "Filming",
        film.frame_count,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    if gif_colours:
        samples = film.frames(film.telling_frames(), threads)
        palette = choose_palette(samples, gif_colours, PLAIN.colours)
        write_gif(path, frames, film.size_px, film.fps, palette)
    else:
        write_mp4(path, frames, film.size_px, film.fps)
