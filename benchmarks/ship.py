"""Trains a recipe and puts its brain in exports/, with its scorecard.

python -m benchmarks.ship RECIPE [SEED]
"""

import json
import shutil
import sys

from benchmarks.runs import ROOT, score, train
from trainer.runs.folder import CHARACTER_FILE

_TRAINING_KEYS = ("seed", "samples", "wall_seconds", "cpu_seconds")


def ship(recipe: str, seed: int) -> None:
    run, folder = train(recipe, f"ship-{recipe}", seed), ROOT / "exports" / recipe
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(ROOT / "configs" / f"{recipe}.yaml", folder / "recipe.yaml")
    shutil.copyfile(run.folder / run.summary["brain"], folder / "brain.onnx")
    shutil.copyfile(run.folder / CHARACTER_FILE, folder / CHARACTER_FILE)
    scorecard = score(folder) | {"training": {key: run.summary[key] for key in _TRAINING_KEYS}}
    text = f"{json.dumps(scorecard, indent=2)}\n"
    (folder / "scorecard.json").write_text(text, encoding="utf-8", newline="\n")
    print(text)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    ship(sys.argv[1], int(sys.argv[2]) if len(sys.argv) == 3 else 1)
