"""Kinds of argument that several commands take."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from animation.errors import InputError
from trainer.cli import commands
from trainer.config import flags

if TYPE_CHECKING:
    from env_bridge.splats.options import SceneSource

MOST_SEED = 2**31 - 1


def add_shared(parser: argparse.ArgumentParser, command: commands.Command) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object and no more")
    parser.add_argument(
        "--debug", action="store_true", default=None, help="show the traceback of an error"
    )
    parser.set_defaults(command=command)


def add_brain_and_episode(parser: argparse.ArgumentParser) -> None:
    """The same seed and push give the same motion in every command that takes them."""
    add = parser.add_argument
    add("brain", metavar="BRAIN", help="an .onnx file, a run's folder or id, or exports/<name>")
    add(
        "--seed",
        metavar="K",
        type=number(int, 0, MOST_SEED),
        default=0,
        help="picks the starts, goals and pushes (default: %(default)s)",
    )
    add_push(parser)


def add_scene_flags(parser: argparse.ArgumentParser) -> None:
    """Those that `train` has too."""
    parser.add_argument("--scene", metavar="FILE", help=flags.SKILL_FLAGS["scene"].help)
    size = flags.SKILL_FLAGS["scene_size"]
    parser.add_argument("--scene-size", metavar="M", type=scene_size_m, help=size.help)


def scene_of(options: argparse.Namespace) -> "SceneSource | None":
    from env_bridge.splats.options import SceneSource

    if options.scene:
        return SceneSource(file=options.scene, size_m=options.scene_size)
    if options.scene is not None or options.scene_size:
        raise InputError("No scene is named. Give --scene FILE.")
    return None


def scene_size_m(text: str) -> float:
    return number(float, 0.1, 10_000)(text)


def add_push(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--push",
        metavar="NEWTONS",
        type=number(float, 0, 100_000),
        default=0.0,
        help="shove the pelvis this hard, in any direction, for 0.2 s every 4 s",
    )


def add_football(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--football",
        action=argparse.BooleanOptionalAction,
        help="lay a football in its path, or take the recipe's away",
    )


def add_scoring(parser: "argparse._ActionsContainer") -> None:
    add = parser.add_argument
    add(
        "--episodes",
        metavar="N",
        type=number(int, 1, 100_000),
        default=100,
        help="how many to run (default: %(default)s)",
    )
    add(
        "--seconds",
        metavar="S",
        type=number(float, 0.1, 86_400),
        help="the length of each (default: the recipe's)",
    )


def add_workers(parser: argparse.ArgumentParser, workers_help: str) -> None:
    parser.add_argument("--workers", metavar="N", type=number(int, 1, 4096), help=workers_help)
    parser.add_argument(
        "--ray-address",
        metavar="HOST:PORT",
        help="put the workers on this Ray cluster, which you trust (default: on this machine)",
    )


def add_set(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a key of the config, as in max_steps=1e6 or skill.strength=1.5; repeatable",
    )


def add_flags(parser: "argparse._ActionsContainer", table: dict[str, flags.Flag]) -> None:
    """Values stay text: the config checks them as it does the file's."""
    for name, flag in table.items():
        how: dict[str, Any] = {"metavar": flag.metavar}
        if flag.metavar is None:
            how = {"action": "store_true", "default": None}
        elif flag.takes in ("many", "pairs"):
            how["action"] = "append"
        elif flag.takes == "rest":
            how["nargs"] = argparse.REMAINDER
        parser.add_argument(flags.spelled(name), help=flag.help, **how)


def number(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most or kind(value) != value:
            noun = "whole number" if kind is int else "number"
            raise argparse.ArgumentTypeError(
                f"must be a {noun} from {least:.12g} to {most:.12g}, not '{text}'"
            )
        return kind(value)

    return parse


def output(*suffixes: str) -> Callable[[str], Path]:
    def parse(text: str) -> Path:
        path = Path(text)
        if path.is_dir() or path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(
                f"must name a file that ends in {' or '.join(suffixes)}, not '{text}'"
            )
        if any(folder.is_file() for folder in path.parents):
            raise argparse.ArgumentTypeError(f"'{path.parent}' is not a folder")
        return path

    return parse
