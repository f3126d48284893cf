"""Every command's arguments and help."""

import argparse
from pathlib import Path
from typing import Any

from trainer.cli import commands
from trainer.cli.arguments import (
    add_brain_and_episode,
    add_flags,
    add_football,
    add_scene_flags,
    add_scoring,
    add_set,
    add_shared,
    add_workers,
    number,
    output,
)
from trainer.cli.bake import add_bake
from trainer.cli.clip import add_clip
from trainer.cli.compose import add_compose
from trainer.cli.doctor import add_doctor
from trainer.cli.listing import add_list
from trainer.cli.play import add_play
from trainer.cli.policy import add_policy
from trainer.cli.report import add_report
from trainer.cli.rig import add_rig
from trainer.cli.scene import add_scene
from trainer.cli.sweep import add_sweep
from trainer.cli.video import add_video
from trainer.config import flags

_TRAIN = "Train a character, and write its brain to results/<run-id>/."


def footwork_parser() -> argparse.ArgumentParser:
    parser = _top_parser(
        "footwork",
        "Turns an animation into a physically simulated character, as one ONNX brain. To begin, "
        "try 'footwork play exports/hero'. 'footwork COMMAND --help' explains each command.",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary, add_arguments in (
        ("train", _TRAIN, _add_train),
        ("sweep", "Train a grid of settings and seeds, and compare them.", add_sweep),
        ("eval", "Score a brain.", _add_eval),
        ("play", "See a brain or an animation in 3D, and play with it.", add_play),
        ("video", "Film a brain, as an MP4 or a GIF.", add_video),
        ("report", "Score a run in full, and write its report.html anew.", add_report),
        ("export", "Write a run's best brain, or put a brain into a game's project.", _add_export),
        ("compose", "Join the runs of single skills into one brain.", add_compose),
        ("clip", "Read and retarget an animation, and report what was found.", add_clip),
        ("rig", "Make a ragdoll from a model, as a description that you can edit.", add_rig),
        ("scene", "Level a Gaussian splat, as a place to put characters in.", add_scene),
        ("bake", "Write a brain's simulated motion as an animation file.", add_bake),
        ("list", "Show the recipes, brains, characters, motions and data on offer.", add_list),
        ("doctor", "Check the install, the ports and a trial export.", add_doctor),
        ("check", "Validate a config, and say which trainer will take it.", _add_check),
        ("serve", "Offer a skill's ragdolls as an ML-Agents environment.", _add_serve),
        ("setup-stock", "Install the real ML-Agents 1.1.0, for --stock.", _add_setup_stock),
    ):
        add_arguments(
            subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        )
    return parser


def learn_parser() -> argparse.ArgumentParser:
    parser = _top_parser("mlagents-learn", f"{_TRAIN} The same as 'footwork train'.")
    _add_train(parser)
    return parser


def _top_parser(program: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=program,
        description=description,
        epilog="The exit status is 0 on success, 2 for bad input and 1 otherwise.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    return parser


def _add_train(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [CONFIG] [options]"
    parser.add_argument(
        "config",
        metavar="CONFIG",
        type=Path,
        nargs="?",
        help="a YAML recipe, such as configs/walk.yaml; with none, an ML-Agents scene is trained",
    )
    add_set(parser)
    parser.add_argument(
        "--stock", action="store_true", help="train with the real ML-Agents instead of Footwork"
    )
    parser.add_argument(
        "--minutes", metavar="M", type=number(float, 0.001, 1e6), help="stop and export by then"
    )
    add_flags(parser, flags.SKILL_FLAGS | flags.RUN_FLAGS)
    add_workers(parser, "share the characters among this many processes, through Ray")
    add_shared(parser, commands.train)
    add_flags(parser.add_argument_group("other flags of ML-Agents"), flags.LIMITED_FLAGS)
    no_effect = "For an editor or a built player. They have no effect on the embedded engine."
    add_flags(
        parser.add_argument_group("editor and window flags of ML-Agents", no_effect),
        flags.NO_EFFECT_FLAGS,
    )


def _add_eval(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_brain_and_episode(parser)
    add_scoring(parser)
    add("--engine", metavar="NAME", default="mujoco", help=flags.SKILL_FLAGS["engine"].help)
    add(
        "--editor-port",
        metavar="N",
        type=number(int, 0, 65_535),
        help="the port that the editor dials (default: 5004 for Unity, 5003 for Unreal)",
    )
    add(
        "--timeout-wait",
        metavar="S",
        type=number(int, 1, 10**9),
        help="give up on the editor after this many seconds (default: never)",
    )
    add(
        "--difficulty",
        metavar="D",
        type=number(float, 0.0, 1.0),
        help="how hard the terrain is, from 0 to 1 (default: the recipe's)",
    )
    add(
        "--props",
        metavar="N",
        type=number(int, 0, flags.MOST_LOOSE_PROPS),
        help="crates and balls that keep turning up in the way (default: the recipe's)",
    )
    add_football(parser)
    add_scene_flags(parser)
    add(
        "--drill",
        metavar="NAME",
        action="append",
        default=[],
        help="which drill to set a brain with a ball; repeatable (default: each skill in turn)",
    )
    add("--record", metavar="FILE.npz", type=output(".npz"), help="save every body's motion")
    add("--sheet", metavar="FILE.png", type=output(".png"), help="draw poses beside the reference")
    add_policy(parser, with_set=True)
    add_shared(parser, commands.evaluate)


def _add_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run",
        metavar="RUN",
        nargs="?",
        help="a run's folder or id; any brain with -o, or with --unity or --unreal (default: "
        "the sample scenes', with exports/hero first)",
    )
    for flag, code in (("--unity", "Unity package"), ("--unreal", "Unreal plugin")):
        parser.add_argument(
            flag, metavar="DIR", type=Path, help=f"put the brain and the {code} into this project"
        )
    parser.add_argument(
        "--protomotions",
        metavar="DIR",
        type=Path,
        help="write a G1 tracker there, as ProtoMotions' unified_pipeline.onnx and .yaml",
    )
    parser.add_argument(
        "--force", action="store_true", help="overwrite your changes to the package or plugin"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE.onnx",
        type=lambda text: Path(text) if Path(text).is_dir() else output(".onnx")(text),
        help="the file, or an existing folder, to write to (default: the run's folder)",
    )
    add_shared(parser, commands.export)


def _add_check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", type=Path, help="a YAML file")
    add_set(parser)
    add_shared(parser, commands.check)


def _add_serve(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", metavar="CONFIG", type=Path, help="a YAML recipe with a 'skill:' block")
    add(
        "--port",
        "--mlagents-port",
        metavar="N",
        type=number(int, 1, 65535),
        default=5004,
        help="where the trainer listens, on this machine (default: %(default)s, as for an editor)",
    )
    add(
        "--characters",
        metavar="N",
        type=number(int, 1, 4096),
        default=64,
        help="how many agents (default: %(default)s)",
    )
    add_set(parser)
    # ML-Agents gives these to whatever it launches as a player.
    add("-nographics", "-batchmode", action="store_true", help=argparse.SUPPRESS)
    add("-logFile", help=argparse.SUPPRESS)
    add_shared(parser, commands.serve)


def _add_setup_stock(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="install it afresh")
    add_shared(parser, commands.setup_stock)


class _ShowVersion(argparse.Action):
    """argparse's own action wants the version up front, and finding it takes a while."""

    def __call__(self, parser: argparse.ArgumentParser, *given: Any, **named: Any) -> None:
        from importlib.metadata import version

        print(f"Footwork {version('footwork')}")
        parser.exit()
