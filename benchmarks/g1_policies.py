"""Unitree's own walking policy on Footwork's G1: what it is told, and what it does.

python -m benchmarks.g1_policies
"""

import sys
from pathlib import Path

from benchmarks.runs import Rows, run_benchmarks, score


def commands() -> Rows:
    """One episode of 20 s for each command. None may fall, and it must follow those ahead."""
    flags = ("--policy-config", "g1_policies/deploy.yaml", "--episodes", "10", "--seconds", "20")
    for name, trial in score(Path("g1_policies/policy.onnx"), *flags)["commands"].items():
        pairs = zip(trial["commanded"], trial["measured"] or [float("nan")] * 3, strict=True)
        forward, left, turn = (f"{told:g} / {round(done, 2) + 0.0:.2f}" for told, done in pairs)
        upright, followed = trial["survival"] == 1.0, trial["success"] == 1.0
        row = {
            "Command": f"`{name}`",
            "Forward, m/s": forward,
            "Left, m/s": left,
            "Turn, rad/s": turn,
            "Upright for 20 s": "yes" if upright else "no",
            "Followed": "yes" if followed else "no",
        }
        yield row, upright and (followed or not name.startswith("forward"))


if __name__ == "__main__":
    sys.exit(run_benchmarks("g1-policies.md", [commands], __doc__))
