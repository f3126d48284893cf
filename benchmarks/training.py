"""Time to a good brain, and how good it is. Rewrites the tables of docs/benchmarks.md.

python -m benchmarks.training [walk] [balance] [clips] [own_files] [own_walk]

Run it on a quiet machine. It exits with 1 if a floor is missed.
"""

import sys
from typing import Any

from benchmarks.runs import Rows, Run, run_benchmarks, score, train

SEEDS = (1, 2, 3)
CLIPS = {"02_01": "walk", "07_01": "walk", "08_01": "walk", "02_03": "run", "09_01": "run"}
_KNIGHT, _FOX = "gltf_kaykit/Knight.glb", "gltf_fox/Fox.glb"
OWN_FILES = {
    "CMU walk, FBX": "--clip cmu_fbx/07_01_cmu.fbx",
    "Jumping jacks": "--clip bvh_animated_drawings/jumping_jacks.bvh",
    "Knight's walk, humanoid": f"--clip {_KNIGHT} --take Walking_A",
    "Knight's walk, own rig": f"--clip {_KNIGHT} --take Walking_A --character {_KNIGHT}",
    "Fox's walk, own rig": f"--clip {_FOX} --take Walk --character {_FOX}",
    "CMU walk, half size": "--clip cmu_bvh/07_01.bvh --character-height 0.875",
    "CMU walk, double size": "--clip cmu_bvh/07_01.bvh --character-height 3.5",
}


def walk() -> Rows:
    return (walk_row(train_walk(seed)) for seed in SEEDS)


def train_walk(seed: int) -> Run:
    return train("walk", f"walk-{seed}", seed)


def walk_row(run: Run) -> tuple[dict[str, str], bool]:
    plain, pushed, shoved = (score(run.folder, "--push", push) for push in ("0", "150", "300"))
    row = {
        "Seed": str(run.summary["seed"]),
        **_cost(run),
        "Memory": f"{run.peak_megabytes:.0f} MB",
        "`success`": f"{plain['success']:.2f}",
        **_quality(plain),
        "Survives 150 N": f"{pushed['survival']:.2f}",
        "300 N": f"{shoved['survival']:.2f}",
    }
    floors = [
        _ended_within(run, 300) and run.peak_megabytes < 2000,
        plain["survival"] >= 0.95 and plain["success"] >= 0.9 and pushed["survival"] >= 0.8,
        plain["pose_error_cm"] <= 5 and plain["foot_slip_cm_s"] <= 10,
    ]
    return row, all(floors)


def balance() -> Rows:
    for seed in SEEDS:
        run = train("balance", f"balance-{seed}", seed)
        plain, pushed = (score(run.folder, "--push", push) for push in ("0", "150"))
        row = {"Seed": str(seed), **_cost(run), **_quality(plain)}
        row["Survives 150 N"] = f"{pushed['survival']:.2f}"
        yield row, _ended_within(run, 120) and plain["survival"] >= 0.95


def clips() -> Rows:
    for name, kind in CLIPS.items():
        run = train("imitate", f"imitate-{name}", SEEDS[0], "--clip", f"cmu_bvh/{name}.bvh")
        plain = score(run.folder)
        row = {"Clip": f"{name}, a {kind}", **_cost(run), **_quality(plain)}
        row["Speed"] = f"{plain['gait']['speed_m_s']:.2f} m/s" if plain["gait"] else ""
        yield row, _ended_within(run, 180) and plain["survival"] >= 0.95


def own_files() -> Rows:
    for index, (label, flags) in enumerate(OWN_FILES.items()):
        run = train("imitate", f"own-files-{index}", SEEDS[0], *flags.split())
        plain = score(run.folder)
        row = {"Clip and body": label, **_cost(run), **_quality(plain)}
        yield row, _ended_within(run, 300) and plain["survival"] >= 0.9


def own_walk() -> Rows:
    run = train("walk", "walk-07_01", SEEDS[0], "--clip", "cmu_bvh/07_01.bvh")
    plain = score(run.folder)
    row = {"Clip": "07_01", **_cost(run), "`success`": f"{plain['success']:.2f}", **_quality(plain)}
    yield row, _ended_within(run, 300) and plain["survival"] >= 0.95 and plain["success"] >= 0.9


def _cost(run: Run) -> dict[str, str]:
    return {"Time": f"{run.seconds:.0f} s", "Samples": f"{run.summary['samples'] / 1e6:.2f} M"}


def _quality(scorecard: dict[str, Any]) -> dict[str, str]:
    return {
        "`survival`": f"{scorecard['survival']:.2f}",
        "Pose error": f"{scorecard['pose_error_cm']:.1f} cm",
        "Foot slip": f"{scorecard['foot_slip_cm_s']:.1f} cm/s",
    }


def _ended_within(run: Run, seconds: float) -> bool:
    return run.summary["ended_by"] == "target" and run.seconds <= seconds


if __name__ == "__main__":
    every = walk, balance, clips, own_files, own_walk
    sys.exit(run_benchmarks("benchmarks.md", every, __doc__))
