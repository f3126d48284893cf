"""Every command in the manual is one that Footwork takes, and `--help` explains every flag."""

import argparse
import re
import shlex
import tomllib
from pathlib import Path

from animation.clip_options import ClipOptions
from animation.errors import InputError
from animation.files.tree import Tree
from animation.files.validation import validate
from trainer.cli.parser import footwork_parser, learn_parser
from trainer.config.assignments import read_assignment
from trainer.config.flags import FLAGS
from trainer.config.loading import load_config
from trainer.sweeping.grid import Grid, read_varied
from trainer.sweeping.planning import wanted_runs

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^ *```\w*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
FOOTWORK, LEARN = footwork_parser(), learn_parser()
(COMMANDS,) = (each.choices for each in FOOTWORK._actions if each.metavar == "COMMAND")


def code_of(page):
    """Each line of a code block, without its comment, and each code span."""
    text = page.read_text("utf-8")
    lines = [line.partition(" # ")[0] for code in FENCED.findall(text) for line in code.split("\n")]
    spans = re.findall(r"`([^`]+)`", FENCED.sub("", text))
    return [" ".join(code.split()) for code in lines + spans]


CODE = [(page.name, code) for page in PAGES for code in code_of(page)]


def check_each(pattern, check):
    """Gives `check` the words of all code that matches, and fails with every fault."""
    found, faults = [each for each in CODE if re.match(pattern, each[1])], []
    for page, code in found:
        as_typed = re.sub(r" \[(\w*)[^]]*\]", r" \1", code)  # [this|that] is this; [--flag] goes
        try:
            check(shlex.split(as_typed.replace("\\", "/")))
        except (AssertionError, InputError, SystemExit) as fault:
            faults.append(f"{page}: {code}: {fault!r}")
    assert found
    assert not faults, "\n".join(faults)


def flags_of(parser):
    return {flag for action in parser._actions for flag in action.option_strings}


def check_clip_options(assignments):
    asked = Tree.of({}, "")
    for key, value in map(read_assignment, assignments):
        asked = asked.with_value(key, value)
    validate(asked, ClipOptions)


def check_command(words):
    program, *words = words
    name, *words = words if program == "footwork" else ["train", *words]
    parser = {"--help": FOOTWORK, "--version": FOOTWORK, **COMMANDS}.get(name)
    assert parser, "no such command"
    if not words or (words[0].startswith("-") and name not in ("train", "export")):
        # Only a mention, as in "`footwork eval --engine warp`".
        assert set(FLAG.findall(" ".join(words))) <= flags_of(parser)
        return
    options = (parser if program == "footwork" else LEARN).parse_args(words)
    if name in ("clip", "play", "eval"):
        check_clip_options(options.set)
    elif "config" in options and options.config and options.config.parts[0] == "configs":
        flags = {flag: getattr(options, flag, None) for flag in FLAGS} | {"resume": None}
        if name == "sweep":
            grid = Grid(ROOT / options.config, options.set, flags, read_varied(options.vary))
            wanted_runs(grid, seeds=1)
        else:
            load_config(ROOT / options.config, *options.set, **flags)


def test_every_command_parses_and_its_config_loads():
    check_each("(footwork|mlagents-learn) ", check_command)


def test_every_setting_that_stands_alone_loads():
    def check(words):
        options = COMMANDS["sweep"].parse_args([str(ROOT / "configs/imitate.yaml"), *words])
        if options.set and options.set[0].partition("=")[0] in ClipOptions.model_fields:
            check_clip_options(options.set)
        else:
            flags = {} if any("clip=" in each for each in options.vary) else {"clip": ["walk"]}
            wanted_runs(Grid(options.config, options.set, flags, read_varied(options.vary)), 1)

    check_each(r"--(set|vary) (?!.*=[A-Z,]+$)", check)  # but not KEY=VALUE or max_steps=N


def test_every_recipe_brain_and_source_file_that_is_named_exists():
    ours = r"(?:animation|benchmarks|configs|env_bridge|exports|tests|trainer)/[\w./-]+"

    def check(words):
        for path in re.findall(rf"(?<![\w/]){ours}", " ".join(words)):
            assert (ROOT / path).exists(), path

    check_each(rf"(?!#)(.* )?{ours}", check)  # a comment may name a file for the reader to make


def test_every_module_and_table_that_is_run_exists():
    def check(words):
        file = ROOT.joinpath(*words[2].split(".")).with_suffix(".py")
        assert file.is_file(), file
        source = file.read_text("utf-8")
        assert '__name__ == "__main__"' in source
        for table in filter(str.islower, words[3:]):
            assert f"def {table}(" in source or f'"{table}"' in source, table

    check_each("python -m (?!pytest|pip)", check)


def test_every_extra_exists_and_is_documented():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    installs = " ".join(code for _, code in CODE if code.startswith("pip install"))
    assert set(re.findall(r"\[(\w+)\]", installs)) | {"dev"} == set(
        project["optional-dependencies"]
    )


def test_help_explains_every_command_and_flag():
    for name, parser in {"footwork": FOOTWORK, "mlagents-learn": LEARN, **COMMANDS}.items():
        assert parser.description.split()[0] in parser.format_help(), name
        unexplained = [each.dest for each in parser._actions if not (each.help or each.choices)]
        assert not unexplained, name


def test_the_manual_names_every_command_and_flag_and_no_others():
    manual = "\n".join(
        code for _, code in CODE if not re.match("ray |pip |python |tensorboard ", code)
    )
    assert [name for name in COMMANDS if f"footwork {name}" not in manual] == []
    offered = {
        flag
        for parser in (FOOTWORK, *COMMANDS.values())
        for action in parser._actions
        for flag in action.option_strings
        if flag.startswith("--") and action.help != argparse.SUPPRESS
    }
    of_ray = {"--num-cpus"}
    assert set(FLAG.findall(manual)) - of_ray == offered
