"""Puts a recipe's brain in exports/, with its scorecard.

python -m benchmarks.ship RECIPE [RUN_FOLDER] [--trained-on]

With no folder, the brain is the first seed's of `python -m benchmarks.training RECIPE`. If the
recipe's character or motions are not built in, only the weights are written. `--trained-on` is for
a run that began from the brain that it replaces: their samples and times are added up.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from animation.errors import InputError
from benchmarks.runs import RESULTS, ROOT, score
from benchmarks.training import SEEDS
from trainer.evaluation.brain_file import BrainFile, card_bytes
from trainer.runs.assembly import (
    BRAIN_FILE,
    RECIPE_FILE,
    WEIGHTS_FILE,
    assembled_brain,
    outside_sources,
    read_recipe,
)
from trainer.runs.folder import CHARACTER_FILE, RunFolder
from trainer.runs.weights import write_weights
from trainer.tasks.skill import Skill

_TRAINING_KEYS = ("seed", "samples", "wall_seconds", "cpu_seconds")


def ship(recipe: Path, run: Path, folder: Path, trained_on: bool = False) -> None:
    """`folder` is replaced only once the new brain has been scored."""
    summary = RunFolder(run).read_summary() or sys.exit(f"{run} is no finished run.\n\n{__doc__}")
    if trained_on:
        before = json.loads((folder / "scorecard.json").read_text(encoding="utf-8"))["training"]
        summary |= {key: round(summary[key] + before[key], 2) for key in _TRAINING_KEYS[1:]}
    trained = BrainFile(run / summary["brain"])
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, folder.name)
        made.mkdir()
        shutil.copyfile(recipe, made / RECIPE_FILE)
        if outside_sources(read_recipe(recipe)[1]):
            write_weights(trained, made / WEIGHTS_FILE)
            brain = assembled_brain(made)
            if not _is_same(BrainFile(brain).skill, trained.skill):
                print(
                    f"The recipe now gives another body or motion than {run} was trained on. "
                    "The scorecard is for the new one.",
                    file=sys.stderr,
                )
        else:
            brain = shutil.copyfile(run / summary["brain"], made / BRAIN_FILE)
            (made / CHARACTER_FILE).write_bytes(card_bytes(trained.card))
        scorecard = score(brain) | {"training": {key: summary[key] for key in _TRAINING_KEYS}}
        text = f"{json.dumps(scorecard, indent=2)}\n"
        (made / "scorecard.json").write_text(text, encoding="utf-8", newline="\n")
        for name in (BRAIN_FILE, CHARACTER_FILE, WEIGHTS_FILE):
            (folder / name).unlink(missing_ok=True)
        shutil.copytree(made, folder, dirs_exist_ok=True)
    print(text)


def _is_same(one: Skill, other: Skill) -> bool:
    poses = [
        np.concatenate([np.append(m.root_pos, m.joint_pos) for m in skill.table.motions])
        for skill in (one, other)
    ]
    is_alike = one.character == other.character and poses[0].shape == poses[1].shape
    return is_alike and np.allclose(poses[0], poses[1], atol=1e-3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("run", nargs="?", type=Path)
    parser.add_argument("--trained-on", action="store_true")
    asked = parser.parse_args()
    name, run_folder = asked.recipe, asked.run or RESULTS / f"{asked.recipe}-{SEEDS[0]}"
    try:
        recipe_file = ROOT / "configs" / f"{name}.yaml"
        ship(recipe_file, run_folder, ROOT / "exports" / name, asked.trained_on)
    except InputError as error:
        sys.exit(str(error))
