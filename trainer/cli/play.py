"""`footwork play`: a brain or an animation, in a 3D view in the browser."""

import argparse
import contextlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from animation.errors import InputError
from trainer.cli import arguments
from trainer.cli.clip import add_retargeting, retarget
from trainer.cli.commands import Result
from trainer.cli.policy import add_policy, find_policy, open_policy
from trainer.viewer.address import DEFAULT_PORT, LOOPBACK, link_to, listen

if TYPE_CHECKING:
    import viser

    from trainer.viewer.brain_view import BrainView
    from trainer.viewer.clip_view import ClipView

    MakeView = Callable[[viser.ViserServer], BrainView | ClipView]

_MOST_CHARACTERS = 500
_FRAMES_HZ = 60.0
_FOR_A_BRAIN = ("characters", "seed", "football")
_FOR_A_CLIP = ("take", "character", "character_height", "bone", "ball", "set")


def add_play(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "what",
        metavar="BRAIN_OR_FILE",
        help="an .onnx file, a run's folder or id, or exports/<name>; or what 'clip' takes",
    )
    add(
        "--port",
        metavar="N",
        type=arguments.number(int, 0, 65_535),
        default=DEFAULT_PORT,
        help="listen here, or on the next free port (default: %(default)s)",
    )
    add(
        "--host",
        metavar="ADDRESS",
        default=LOOPBACK,
        help="0.0.0.0 lets anyone on your network watch and steer (default: %(default)s)",
    )
    add("--no-browser", action="store_true", help="only print the link")
    add(
        "--characters",
        metavar="N",
        type=arguments.number(int, 1, _MOST_CHARACTERS),
        default=1,
        help="how many of a brain's characters to start with (default: %(default)s)",
    )
    add(
        "--seed",
        metavar="K",
        type=arguments.number(int, 0, arguments.MOST_SEED),
        default=0,
        help="picks a brain's starts and goals (default: %(default)s)",
    )
    arguments.add_football(parser)
    arguments.add_scene_flags(parser)
    add_retargeting(parser)
    add_policy(parser, with_set=False)
    arguments.add_shared(parser, play)


def play(options: argparse.Namespace) -> Result:
    from trainer.runs.interrupts import Interrupts

    brain = find_policy(options.what, options) or _find_brain(options)
    _refuse_flags_of_the_other_kind(options, brain)
    with (
        listen(options.host, options.port) as listener,
        contextlib.suppress(KeyboardInterrupt),  # a second Ctrl+C does not wait for the loading
        Interrupts() as interrupts,
    ):
        link = link_to(listener)
        print(f"Playing {brain or options.what} at {link} (Ctrl+C ends it)", flush=True)
        make_view = _open_brain(brain, options) if brain else _open_clip(options)

        from trainer.viewer.server import serving

        with serving(listener) as server:
            view = make_view(server)
            if not (options.no_browser or interrupts.requested):
                _open_browser(link)
            view.stage.run(view.draw, lambda: interrupts.requested, _FRAMES_HZ)
    return {"link": link, "brain" if brain else "clip": brain or options.what}


def _find_brain(options: argparse.Namespace) -> Path | None:
    """None for an animation. A brain comes before the built-in motion of the same name."""
    from trainer.runs.locating import find_brain

    if _is_animation(options.what):
        return None
    if _flags_given(options, _FOR_A_CLIP) and _is_authored(options.what):
        return None
    try:
        return find_brain(options.what)
    except InputError:
        if _is_authored(options.what):
            return None
        raise


def _is_authored(text: str) -> bool:
    from animation.authored import motion_kind

    return motion_kind(text) in ("keyframed", "built-in")


def _is_animation(text: str) -> bool:
    """Any file but a brain is left to the readers, which say what they can read."""
    from animation.readers.formats import READERS

    path = Path(text)
    suffix = path.suffix.lower()
    return not path.is_dir() and (suffix in READERS or (path.is_file() and suffix != ".onnx"))


def _flags_given(options: argparse.Namespace, names: tuple[str, ...]) -> list[str]:
    add_play(parser := argparse.ArgumentParser())
    return [name for name in names if getattr(options, name) != parser.get_default(name)]


def _refuse_flags_of_the_other_kind(options: argparse.Namespace, brain: Path | None) -> None:
    given = _flags_given(options, _FOR_A_CLIP if brain else _FOR_A_BRAIN)
    if given := [name for name in given if not (name == "set" and options.policy_config)]:
        kinds = ("an animation", "a brain")[:: 1 if brain else -1]
        raise InputError(
            f"--{given[0].replace('_', '-')} is for {kinds[0]}, and {options.what} is {kinds[1]}. "
            "Leave it out."
        )


def _open_brain(path: Path, options: argparse.Namespace) -> "MakeView":
    import torch

    from trainer.evaluation.brain_file import BrainFile
    from trainer.runs.skins import find_skin
    from trainer.viewer.brain_view import BrainView
    from trainer.viewer.playground import Playground

    torch.set_num_threads(1)
    file = open_policy(path, options) if options.policy_config else BrainFile(path)
    file.skill = file.skill.with_football(options.football)
    file.skill = file.skill.in_scene(None, scene=arguments.scene_of(options))
    playground = Playground(file.skill, file.control, options.characters, options.seed)
    title, skin = f"{path.resolve().parent.name}/{path.name}", find_skin(path, file.skill.character)
    return lambda server: BrainView(server, title, playground, skin)


def _open_clip(options: argparse.Namespace) -> "MakeView":
    from animation.ragdolls.skinning import skin_of
    from env_bridge.splats.scene import open_scene
    from trainer.viewer.clip_view import ClipView

    place = open_scene(source.file, source) if (source := arguments.scene_of(options)) else None
    character, clip = retarget(options.what, options)
    title = ", ".join(filter(None, (Path(options.what).name, clip.report.take)))
    skin = skin_of(character)
    return lambda server: ClipView(server, title, character, clip, skin, place)


def _open_browser(link: str) -> None:
    """With no display, Python would start a text browser in the terminal."""
    import webbrowser

    if sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
