"""The examples of docs/extending.md, put where the page says in a copy of the source, and run."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import torch

from animation.characters.loading import load_character
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from tests.made_skills import TINY
from trainer.runs.curves import read_curves

ROOT = Path(__file__).resolve().parents[1]
PAGE = (ROOT / "docs" / "extending.md").read_text("utf-8")
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
BRIEFLY = [word for each in (*TINY, "max_steps=256") for word in ("--set", each)]
RUNNER = """
import json, sys
from trainer.cli.main import main
sys.exit(max(main([*words, "--json"]) for words in json.loads(sys.argv[1])))
"""


def put(code, file, place):
    if place == "a new file":
        assert not file.exists()
        file.write_text(code, "utf-8")
        return
    text = file.read_text("utf-8")
    lines, nodes = text.splitlines(keepends=True), ast.parse(text).body
    if place == "among the imports":
        after = max(node.end_lineno for node in nodes if isinstance(node, ast.ImportFrom))
    else:
        opening = re.compile(rf"(class )?{place.removeprefix('in ')}\b")
        (node,) = (node for node in nodes if opening.match(lines[node.lineno - 1]))
        after = node.end_lineno if isinstance(node, ast.ClassDef) else node.lineno
        code = textwrap.indent(code, "    ")
    file.write_text("".join([*lines[:after], code, *lines[after:]]), "utf-8")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for package in ("animation", "env_bridge", "trainer"):
        shutil.copytree(ROOT / package, folder / package)
    for language, block in BLOCKS:
        if language:
            file, place, code = re.fullmatch(r"# (\S+), (.*?)\n(.*)", block, re.DOTALL).groups()
            put(code, folder / file, place)
    return folder


def test_the_pages_commands_train_and_score_with_all_that_it_adds(checkout):
    (commands,) = (block for language, block in BLOCKS if not language)
    train, *others = (line.split()[1:] for line in commands.splitlines())
    asked = json.dumps([[*train, *BRIEFLY, "--no-view", "--seed", "1"], *others])
    done = subprocess.run(
        [sys.executable, "-c", RUNNER, asked],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    summary, scorecard, clip = map(json.loads, re.findall(r"^\{.*?^\}", done.stdout, re.M | re.S))
    run = checkout / "results" / "lights"
    assert summary["samples"] == 256
    (grounded,) = read_curves(run / "Pedestrian")["Reward/grounded"].values()
    assert 0.5 < grounded <= 1.0
    card = json.loads((run / "character.json").read_bytes())
    assert [goal["name"] for goal in card["goals"]] == ["green"]
    assert scorecard["engine"] == "late" and scorecard["success"] is not None
    assert clip["seconds"] == pytest.approx(1.0)


def test_its_character_stands_in_its_engine_which_is_one_step_late(checkout):
    stool, module = load_character(str(checkout / "animation/characters/stool.yaml")), {}
    exec((checkout / "env_bridge/late.py").read_text("utf-8"), module)
    late, prompt = (kind(stool, 1, 30, 60) for kind in (module["LateEngine"], MujocoEngine))
    root, rest = torch.tensor([[0, 0, 0.38, 1, *[0] * 9]]), torch.zeros(1, 4)
    targets = [rest + 0.01 * step for step in range(1, 11)]
    for engine, given in ((late, targets), (prompt, [rest, *targets[:-1]])):
        engine.place(torch.arange(1), StartState(root, rest, rest))
        for target in given:
            engine.step(target, torch.zeros(1, 3))
    torch.testing.assert_close(late.read().bodies, prompt.read().bodies)
    assert late.read().on_ground.tolist() == [[False, True, True, True, True]]
