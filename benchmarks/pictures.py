"""Draws the README's picture from the shipped walk.

python -m benchmarks.pictures
"""

import numpy as np

from animation.drawing.sheet import SheetRow, draw_sheet
from benchmarks.runs import ROOT
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes

PUSH_N = 150.0


def main() -> None:
    file = BrainFile(ROOT / "exports" / "walk" / "brain.onnx")
    skill, pushed_steps = file.skill, []

    def act(world):
        pushed_steps.append(bool(world.push_n.any()))
        return file(world.inputs, world.memory)

    played = run_episodes(skill, act, 1, 12.0, 1, "mujoco", PUSH_N)
    assert played.alive.all(), "the picture would show a fall"
    pushes = np.flatnonzero(np.diff(np.int8(pushed_steps)) == 1)

    def row(label: str, steps: np.ndarray, view: str) -> SheetRow:
        poses = (part[0].double().numpy()[steps] for part in (played.body_pos, played.body_quat))
        return SheetRow(label, steps / skill.settings.control_hz, *poses, view=view)

    rows = [
        row("One stride", pushes[1] - 36 + 4 * np.arange(9), "side"),
        row(f"After a shove of {PUSH_N:g} N", pushes[1] + 6 * np.arange(9), "three_quarter"),
    ]
    draw_sheet(skill.character, rows).save(ROOT / "docs" / "images" / "walk.png", optimize=True)


if __name__ == "__main__":
    main()
