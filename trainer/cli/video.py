"""`footwork video`: a brain's simulated motion as an MP4 or a GIF."""

import argparse
import re

from animation.errors import InputError
from trainer.cli.arguments import (
    add_brain_and_episode,
    add_football,
    add_scene_flags,
    add_shared,
    number,
    output,
    scene_of,
)
from trainer.cli.commands import Result, make_folders_for, report

_LEAST_SIDE_PX, _MOST_SIDE_PX = 64, 3840


def add_video(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_brain_and_episode(parser)
    add(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        type=output(".mp4", ".gif"),
        help="the .mp4 or .gif file to write",
    )
    add(
        "--seconds",
        metavar="S",
        type=number(float, 0.1, 600),
        help="how long to simulate (default: a one-shot to its end, and a loop for 6 s, "
        "or 12 s with goals or shoves)",
    )
    add("--size", metavar="WxH", type=_size, help="in pixels (default: 960x540, or 640x360 as GIF)")
    add(
        "--fps",
        metavar="N",
        type=number(int, 1, 120),
        help="frames a second (default: 30, or 25 as GIF)",
    )
    add(
        "--view",
        choices=("side", "front", "three_quarter"),
        default="three_quarter",
        help="where the camera stands (default: %(default)s)",
    )
    add(
        "--speed",
        metavar="X",
        type=number(float, 0.02, 10),
        default=1.0,
        help="how fast time passes: 0.25 is slow motion",
    )
    add("--ghost", action="store_true", help="show the reference beside the character")
    add("--shapes", action="store_true", help="draw what collides, in place of the skin")
    add("--clip", metavar="NAME_OR_INDEX", help="which of a brain's clips (default: the first, 0)")
    add_football(parser)
    add_scene_flags(parser)
    add("--rods", action="store_true", help="plant vertical rods in the scene, to check its level")
    add("--force", action="store_true", help="overwrite the file if it exists")
    add_shared(parser, video)


def video(options: argparse.Namespace) -> Result:
    from trainer.runs.locating import find_brain

    brain, file = find_brain(options.brain), options.output
    if file.exists() and not options.force:
        raise InputError(f"{file} exists. Name another file with -o, or overwrite it with --force.")
    if options.rods and not options.scene:
        raise InputError(
            "Rods show whether a scene is level. Give --scene FILE, or leave out --rods."
        )
    make_folders_for(file)

    from trainer.evaluation.filming import film_brain

    result = film_brain(
        brain,
        file,
        seconds=options.seconds,
        seed=options.seed,
        push_newtons=options.push,
        size_px=options.size,
        fps=options.fps,
        view=options.view,
        speed=options.speed,
        ghost=options.ghost,
        shapes=options.shapes,
        clip=options.clip,
        scene=scene_of(options),
        rods=options.rods,
        football=options.football,
    )
    report(str(brain), result, options)
    return result


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not sides or not all(
        _LEAST_SIDE_PX <= int(side) <= _MOST_SIDE_PX for side in sides.groups()
    ):
        raise argparse.ArgumentTypeError(
            f"must be a width and a height from {_LEAST_SIDE_PX} to {_MOST_SIDE_PX}, "
            f"as in 1280x720, not '{text}'"
        )
    return int(sides[1]), int(sides[2])
