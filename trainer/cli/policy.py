"""The flags with which `eval` and `play` take a G1 policy that was made elsewhere."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from animation.errors import InputError

if TYPE_CHECKING:
    from trainer.policies.policy import Policy


def add_policy(parser: argparse.ArgumentParser, with_set: bool) -> None:
    """`with_set` is for a command that has no --set of its own for a clip's options."""
    add = parser.add_argument_group("a G1 policy made elsewhere (docs/g1-policies.md)").add_argument
    add(
        "--policy-config",
        metavar="FILE",
        help="the .onnx file's own: Unitree's deploy.yaml or ProtoMotions' unified_pipeline.yaml",
    )
    add("--clip", metavar="FILE", help="the motion for a tracker to follow")
    add(
        "--velocity",
        metavar=("FORWARD", "LEFT", "TURN"),
        nargs=3,
        type=float,
        help="one command for a velocity policy, in m/s and rad/s (default: ten, in turn)",
    )
    if with_set:
        add(
            "--set",
            metavar="KEY=VALUE",
            action="append",
            default=[],
            help="an option of --clip, as in loop=false or start_s=1.5; repeatable",
        )


def find_policy(name: str, options: argparse.Namespace) -> Path | None:
    """The .onnx file that `name` means. None without --policy-config."""
    if options.policy_config is None:
        for flag in ("clip", "velocity"):
            if getattr(options, flag):
                raise InputError(
                    f"--{flag} is for a policy made elsewhere. Add its --policy-config FILE, or "
                    f"leave --{flag} out."
                )
        return None
    from animation.catalogue import in_catalogue, locate

    if in_catalogue(weights := f"{name}.data") and not Path(name).is_file():
        locate(weights)
    return locate(name).expanduser()


def open_policy(file: Path, options: argparse.Namespace) -> "Policy":
    from animation.catalogue import locate
    from animation.files.tree import Tree
    from animation.files.validation import validate
    from trainer.config.assignments import read_assignment
    from trainer.config.skill import Clip

    if options.set and not options.clip:
        raise InputError("--set changes the options of a clip. Add --clip FILE, or leave it out.")
    asked = Tree.of({"file": options.clip}, "--clip")
    for key, value in map(read_assignment, options.set):
        asked = asked.with_value(key, value)
    clip = validate(asked, Clip) if options.clip else None

    from trainer.policies.policy import Policy

    velocity = options.velocity and tuple(options.velocity)
    return Policy(file, locate(options.policy_config).expanduser(), clip, velocity, print)
