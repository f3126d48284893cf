"""`footwork clip`: what an animation holds, and what it becomes on a character."""

import argparse
import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

from trainer.cli import arguments
from trainer.cli.commands import Result, make_folders_for, report
from trainer.config.flags import FLAGS, read_pairs

if TYPE_CHECKING:
    from animation.authored import Authored
    from animation.characters.description import Character
    from animation.clips import Retargeted

    Shown = tuple[Character, Retargeted | Authored]


def add_clip(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="a BVH, FBX, glTF, DeepMimic, G1 CSV or keyframe file, a catalogue name or a "
        "built-in motion",
    )
    add_retargeting(parser)
    add(
        "--sheet",
        metavar="FILE.png",
        type=arguments.output(".png"),
        help="draw the character's poses, below the source's if there is one",
    )
    arguments.add_shared(parser, clip)


def add_retargeting(parser: argparse.ArgumentParser) -> None:
    """The flags that `retarget` reads."""
    add = parser.add_argument
    add("--take", metavar="NAME", help=FLAGS["take"].help)
    add(
        "--character",
        metavar="NAME_OR_FILE",
        help="the character to retarget onto (default: humanoid, player with --ball, g1 for a "
        "CSV file, or a creature's own rig)",
    )
    add(
        "--character-height",
        metavar="M",
        type=arguments.number(float, 0.1, 30),
        help=FLAGS["character_height"].help,
    )
    add("--bone", metavar="PART=JOINT", action="append", default=[], help=FLAGS["bone"].help)
    add("--ball", metavar="NODE", help=FLAGS["ball"].help)
    add(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="a clip's option, as in mirror=true, speed=0.8 or start_s=1.5; repeatable",
    )


def retarget(file: str, options: argparse.Namespace) -> "Shown":
    from animation.authored import motion_kind, review_authored
    from animation.catalogue import locate
    from animation.characters.sizing import at_height
    from animation.clip_options import ClipOptions
    from animation.clips import retarget_clip
    from animation.files.tree import Tree
    from animation.files.validation import validate
    from animation.keyframes import KEYED_FOR
    from animation.retarget.pairing import OtherBuildError
    from trainer.characters import open_character
    from trainer.config.assignments import read_assignment

    bones = read_pairs("bone", options.bone)
    asked = Tree.of({"take": options.take, "bones": bones, "ball": options.ball}, "")
    for key, value in map(read_assignment, options.set):
        asked = asked.with_value(key, value)
    clip_options = validate(asked, ClipOptions)

    def onto(name: str) -> "Shown":
        character = at_height(open_character(name), options.character_height)
        if motion_kind(file) == "clip":
            return character, retarget_clip(locate(file), character, clip_options)
        return character, review_authored(file, character, clip_options)

    if not options.character and (own := KEYED_FOR.get(file)):
        character, result = onto(own)
        result.report.warnings.insert(
            0, f"It is shown on the {own}, its own character. To train, add --character {own}."
        )
        return character, result
    usual = "g1" if file.lower().endswith(".csv") else "humanoid"
    try:
        return onto(options.character or ("player" if clip_options.ball else usual))
    except OtherBuildError:
        if options.character or options.bone or clip_options.ball:
            raise
    character, result = onto(file)
    result.report.warnings.insert(
        0,
        "Its skeleton is no two-legged figure with thighs, shins and feet, so it is shown on its "
        f'own rig. To train on that, add --character "{file}".',
    )
    return character, result


def clip(options: argparse.Namespace) -> Result:
    make_folders_for(options.sheet)
    character, result = retarget(options.file, options)
    if options.sheet:
        from animation.drawing.clip_sheet import clip_sheet
        from animation.drawing.sheet import save_png

        title = ", ".join(filter(None, (Path(options.file).name, result.report.take)))
        save_png(clip_sheet(character, result, f"{title} on {character.name}"), options.sheet)
    findings = dataclasses.asdict(result.report)
    findings["warnings"] = findings.pop("warnings")  # last, where they are seen
    report(options.file, findings, options)
    return findings
