"""Puts a recipe's brain in exports/, with its scorecard.

python -m benchmarks.ship RECIPE

The brain is the first seed's of `python -m benchmarks.training RECIPE`, so run that first.
"""

import json
import shutil
import sys

from benchmarks.runs import RESULTS, ROOT, score
from benchmarks.training import SEEDS
from trainer.runs.folder import CHARACTER_FILE, RunFolder

_TRAINING_KEYS = ("seed", "samples", "wall_seconds", "cpu_seconds")


def ship(recipe: str) -> None:
    run, folder = RunFolder(RESULTS / f"{recipe}-{SEEDS[0]}"), ROOT / "exports" / recipe
    summary = run.read_summary() or sys.exit(__doc__)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(ROOT / "configs" / f"{recipe}.yaml", folder / "recipe.yaml")
    shutil.copyfile(run.path / summary["brain"], folder / "brain.onnx")
    shutil.copyfile(run.path / CHARACTER_FILE, folder / CHARACTER_FILE)
    scorecard = score(folder) | {"training": {key: summary[key] for key in _TRAINING_KEYS}}
    text = f"{json.dumps(scorecard, indent=2)}\n"
    (folder / "scorecard.json").write_text(text, encoding="utf-8", newline="\n")
    print(text)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    ship(sys.argv[1])
