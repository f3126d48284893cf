"""Learns the walk through each editor's link. Rewrites the table of docs/training-in-an-editor.md.

python -m benchmarks.editors

The editor is the stand-in of tests/stand_ins, so it needs 'footwork setup-stock'. Run it on a
quiet machine. It exits with 1 if a floor is missed.
"""

import sys
from pathlib import Path

from benchmarks.doc_tables import write_table
from benchmarks.runs import ROOT, machine, markdown_table, score, train
from tests.stand_ins.editor_process import EditorProcess, free_port
from trainer.stock.environment import stock_python

SEED = 1
LEAST_SURVIVAL = 0.9
# A little above the floor, since the score is taken on other episodes than the exam.
TARGET = "target={survival: 0.95, success: null, pose_error_cm: null, foot_slip_cm_s: null}"


def learn_the_walk(name: str, python: Path) -> dict[str, str]:
    port = free_port()
    link = ["--engine", name, "--editor-port", str(port), "--timeout-wait", "300"]
    settings = [
        TARGET,
        "target.push_newtons=0",
        "target.min_steps=0",
        "exam_interval=50000",
        "max_steps=1e6",
    ]
    flags = [word for setting in settings for word in ("--set", setting)]
    with EditorProcess(python) as editor:
        editor.play(name, port)
        run = train("walk", f"walk-{name}", SEED, *link, *flags)
        editor.play(name, port)
        scorecard = score(run.folder, *link)
    return {
        "`--engine`": name,
        "Time": f"{run.seconds:.0f} s",
        "Samples": f"{run.summary['samples'] / 1e6:.2f} M",
        "Samples a second": f"{run.summary['samples_per_second']:,.0f}",
        "`survival`": f"{scorecard['survival']:.2f}",
        "`success`": f"{scorecard['success']:.2f}",
        "Pose error": f"{scorecard['pose_error_cm']:.1f} cm",
    }


def main() -> int:
    python = stock_python() or sys.exit(__doc__)
    rows = [learn_the_walk(name, python) for name in ("unity", "unreal")]
    missed = any(float(row["`survival`"]) < LEAST_SURVIVAL for row in rows)
    verdict = " **A floor is missed.**" if missed else ""
    table = f"{markdown_table(rows)}\n\n{machine()}{verdict}"
    write_table(ROOT / "docs" / "training-in-an-editor.md", "editors", table)
    print(table, flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
