"""`footwork check`: which trainer takes a config, found without training."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trainer.config.loading import load_config, merged_tree
from trainer.config.served import skill_to_serve
from trainer.config.settings import RunConfig
from trainer.config.stock import check_for_stock
from trainer.config.support import STOCK_HINT, UnsupportedError

_CAMERAS = "Only the scene knows its sensors: if it has cameras, train it with --stock."


def judge_config(path: Path, *assignments: str) -> dict[str, Any]:
    """Raises InputError if neither trainer takes it."""
    tree = merged_tree(path, *assignments)
    config: RunConfig
    try:
        config, trainer = load_config(path, *assignments), "footwork"
        reasons = ["Footwork's own trainer does everything that the file asks for."]
    except UnsupportedError as refusal:
        (config, _), trainer = check_for_stock(tree), "stock"
        reasons = [
            re.sub(r"(does not support .*?\.) .*", r"\1", line)  # less the advice to remove it
            for line in str(refusal).splitlines()
            if line != STOCK_HINT
        ]
        if config.has_skill:
            skill_to_serve(tree)
    notes = list(_missing_recordings(config))
    if trainer == "footwork" and not config.has_skill:
        notes.append(_CAMERAS)
    for behavior in config.behaviors.values():
        if behavior.skill:
            from trainer.tasks.skill import load_skill

            load_skill(behavior.skill, notes.append)
    return {
        "trainer": trainer,
        "behaviors": list(config.behaviors),
        "reasons": reasons,
        "notes": notes,
    }


def _missing_recordings(config: RunConfig) -> Iterator[str]:
    """No fault of the file's: the path counts from wherever the training is started."""
    paths = set()
    for behavior in config.behaviors.values():
        for block in (behavior.behavioral_cloning, behavior.reward_signals.gail):
            paths.add(getattr(block, "demo_path", None))
    for path in sorted(filter(None, paths)):
        if not Path(path).exists():
            yield f"The demo_path {path} is not found from this folder. Training needs it."
