"""`footwork scene`: a Gaussian splat as a levelled place for characters."""

import argparse
from pathlib import Path

from animation.errors import InputError
from trainer.cli.arguments import add_shared, number, output, scene_size_m
from trainer.cli.commands import Result, make_folders_for, report

_SMALL_GROUND_M, _ROUGH_GROUND_M = 3.0, 0.05


def add_scene(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="a .ply, .splat, .spz or .sog file, a SOG's meta.json or folder, or the sample, "
        "splat/playbot/meta.json",
    )
    add(
        "-o",
        "--output",
        metavar="FILE.scene",
        type=output(".scene"),
        help="the file to write (default: the capture's name, in this folder)",
    )
    add(
        "--up",
        choices=("x", "y", "z", "-x", "-y", "-z"),
        help="the capture's up axis, as in --up=-y (default: y or -y, whichever fits)",
    )
    scale = parser.add_mutually_exclusive_group().add_argument
    scale("--size", metavar="M", type=scene_size_m, help="the ground's longer side, in metres")
    scale(
        "--known-length",
        metavar=("UNITS", "M"),
        nargs=2,
        type=number(float, 1e-6, 1e6),
        help="one thing's length in the capture, and in metres (default: a unit is a metre)",
    )
    add(
        "--start",
        metavar=("X", "Y"),
        nargs=2,
        type=number(float, -1e4, 1e4),
        default=(0.0, 0.0),
        help="where characters start, in metres from the middle of the ground",
    )
    add(
        "--facing",
        metavar="DEG",
        type=number(float, -360, 360),
        default=0.0,
        help="which way they face there, to the left of the capture's +X",
    )
    add(
        "--collision",
        choices=("plane", "heightfield"),
        help="level ground, or the shape of the captured ground (default: plane)",
    )
    add("--force", action="store_true", help="overwrite the file if it exists")
    add_shared(parser, scene)


def scene(options: argparse.Namespace) -> Result:
    from env_bridge.splats.formats import find_capture
    from env_bridge.splats.options import SceneOptions
    from env_bridge.splats.scene import SCENE_SUFFIX, name_of, open_scene, write_scene

    capture = find_capture(options.file)
    file = options.output or Path(name_of(capture) + SCENE_SUFFIX)
    if file.exists() and not options.force:
        raise InputError(f"{file} exists. Name another file with -o, or overwrite it with --force.")
    asked = SceneOptions(
        up=options.up,
        size_m=options.size,
        known_length=options.known_length,
        start_m=options.start,
        facing_deg=options.facing,
        collision=options.collision,
    )
    made, warnings = open_scene(capture, asked), []
    make_folders_for(file)
    write_scene(made, file)
    if (side_m := max(made.ground_size_m)) < _SMALL_GROUND_M:
        warnings.append(f"The ground is only {side_m:.2g} m across. Give --size or --known-length.")
    if made.field is None and made.roughness_m > _ROUGH_GROUND_M:
        warnings.append("Feet will seem to sink and float here. Try --collision heightfield.")
    result = {"file": file, **made.summary(), "warnings": warnings}
    report(options.file, result, options)
    return result
