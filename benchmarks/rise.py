"""The kicks, and RISE beside its comparators. Rewrites docs/rise.md.

python -m benchmarks.rise [kicks] [recipe] [methods] [transfer] [--seeds N]

`recipe` and `methods` train, one core to a run and seed by seed, and carry on where they stopped:
delete results/benchmarks to measure afresh. `--seeds` makes their tables from the first N. The
other two score the brains of exports/.
"""

import argparse
import math
import multiprocessing
import sys
import zlib
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from animation.characters.description import Character
from animation.files.atomic import write_atomically
from benchmarks.doc_tables import write_table
from benchmarks.flights_from_above import draw_flights
from benchmarks.runs import ROOT, Rows, cost_of, markdown_table, run_benchmarks, spent, sweep
from env_bridge.cores import keep_to, share_out
from env_bridge.engine import GROUND_FRICTION
from env_bridge.engines import make_engine
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.flights import bow_and_turn
from trainer.evaluation.scoring import score_brain
from trainer.evolving.history import History
from trainer.evolving.matched import CONTEXTS, Interval, compare, matched_probe, means
from trainer.evolving.probe import Probe, run_probe
from trainer.evolving.tracks import tracks_from_above
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.locating import find_brain
from trainer.tasks.responses import Objective
from trainer.tasks.skill import TASKS, Skill
from trainer.tasks.stage import props_of
from trainer.tasks.world import World
from trainer.threads import one_torch_thread

BUDGET_SAMPLES = 750_000  # of every run, with its probes
RECIPE, SEEDS, SEED = "banana_kick", 5, 1
ATTEMPTS, TRANSFER_HZ, DRAWN_FLIGHTS = 200, 1000, 12
PAGE, PICTURE = ROOT / "docs" / "rise.md", ROOT / "docs" / "images" / "banana-flights.png"
# What to call it, and what the source reports.
METHODS = {
    "rise": ("RISE", "Coverage 50.9%, regret 0.015, spin 11.55"),
    "curriculum": ("Curriculum", "+19.8%; coverage 15.2%, regret 0.143"),
    "final": ("PPO on the final objective", "No spin"),
    "unranked": ("RISE with no ranking", "Coverage 0.07%, spin 13.21"),
    "unchecked": ("RISE with no acceptance", "Spin 1.89, patch error 11.1 cm"),
}
FLOORS = {
    "kick": {"success": 0.9},
    "banana_kick": {"correct_foot": 0.9, "spin_rad_s": 8.0, "ball_speed_m_s": 5.0},
    "free_kick": {"success": 0.9, "bow_m": 0.15},
}
_KICK_FIGURES = ("success", "correct_foot", "spin_rad_s", "ball_speed_m_s", "bow_m")
_LEAST_BOW_M = 0.001  # that counts as bending
Cell = dict[str, Any]  # as `footwork sweep --json` has them


@dataclass(frozen=True)
class Change:
    """Factors, but for the delay."""

    links: float = 1.0
    ball: float = 1.0
    friction: float = 1.0  # of the feet on the ground, and on the ball
    late_steps: int = 0


CHANGES = {
    "Nothing else": Change(),
    "Links 10% lighter": Change(links=0.9),
    "Links 10% heavier": Change(links=1.1),
    "Ball 10% lighter": Change(ball=0.9),
    "Ball 10% heavier": Change(ball=1.1),
    "Friction 30% lower": Change(friction=0.7),
    "Friction 20% higher": Change(friction=1.2),
    "Targets 20 ms late": Change(late_steps=1),
    "Targets 40 ms late": Change(late_steps=2),
    "Both heavier, friction lower, 20 ms late": Change(1.1, 1.1, 0.7, 1),
}


def kicks() -> Rows:
    for name, floors in FLOORS.items():
        figures, met = _kick_figures(_shipped(name), floors)
        yield {"Brain": f"`{name}`"} | figures | cost_of(name), met


def recipe() -> Rows:
    (cells,) = sweep(RECIPE, RECIPE, seeds=SEEDS, reports=False).by_setting
    for cell in cells:
        figures, met = _kick_figures(Path(cell["brain"]), FLOORS[RECIPE])
        yield {"Seed": str(cell["seed"])} | figures | spent([cell["summary"]]), met


def methods() -> Rows:
    budget = f"max_steps={BUDGET_SAMPLES}", f"exam_interval={2 * BUDGET_SAMPLES}"
    vary = [f"evolve.method={','.join(METHODS)}"]
    trained = sweep(RECIPE, "rise", *budget, vary=vary, seeds=SEEDS, reports=False)
    cells = dict(zip(METHODS, trained.by_setting, strict=True))
    _probe_in_parallel([Path(cell["brain"]) for each in cells.values() for cell in each])
    probes = {name: [_kept_probe(Path(c["brain"])) for c in each] for name, each in cells.items()}
    skill = BrainFile(Path(cells["rise"][0]["brain"])).skill
    objective = Objective(TASKS[skill.settings.task].channels, skill.settings.responses)
    _write_responses(skill, objective, probes, cells)
    _write_picture(skill, probes, cells["rise"][0])
    for name, found in compare(objective, dict(probes)).items():
        label, source = METHODS[name]
        versus = {
            "RISE's lead": f"{found.lead:+.1%} {_span(found.lead_interval, '+.1%')}",
            "That, over seeds": _span(found.lead_interval_by_seed, "+.1%"),
            "RISE wins": f"{found.won:.1%}",
        }
        row = {
            "Method": label,
            "Score": f"{found.score:.1f} {_span(found.score_interval, '.1f')}",
            "Each seed": ", ".join(f"{score:.0f}" for score in found.score_by_seed),
            "Coverage": f"{found.coverage:.1%} {_span(found.coverage_interval, '.1%')}",
            "Regret": f"{found.regret:.3f}",
            "CVaR10": f"{found.worst_tenth:.0f}",
            **(dict.fromkeys(versus, "") if name == "rise" else versus),
        }
        yield row | {"The source's": source}, True


def transfer() -> Rows:
    file = BrainFile(_shipped(RECIPE))
    settings, way = file.skill.settings, None
    objective = Objective(TASKS[settings.task].channels, settings.responses)
    trials = [("None", settings.physics_hz, Change())]
    for label, hz, change in trials + [(k, TRANSFER_HZ, each) for k, each in CHANGES.items()]:
        probe, bow_m = _under(file, hz, change)
        way = way or math.copysign(1.0, bow_m.mean())  # as it bends where it trained
        found = means(objective, probe)
        row = {
            "Physics": f"{hz:,} Hz",
            "Change": label,
            "Bends the same way": f"{(way * bow_m > _LEAST_BOW_M).float().mean():.1%}",
            "Correct foot": f"{probe.reliability:.1%}",
            "Spin, rad/s": _number(found.get("spin_rad_s")),
            "Speed, m/s": _number(found.get("speed_m_s")),
        }
        yield row | {"Median bow": f"{100 * way * bow_m.median():.1f} cm"}, True


def _kick_figures(brain: Path, floors: dict[str, float]) -> tuple[dict[str, str], bool]:
    card = score_brain(brain, ATTEMPTS, seed=SEED)
    figures = {
        f"`{key}`": f"{card[key]:.3g}" + (f" ({floors[key]:g})" if key in floors else "")
        for key in _KICK_FIGURES
    }
    return figures, all(card[key] >= floor for key, floor in floors.items())


def _write_responses(
    skill: Skill, objective: Objective, probes: dict[str, list[Probe]], cells: dict[str, list[Cell]]
) -> None:
    rows = []
    for name, own in cells.items():
        probe = Probe.joined(probes[name])
        bow_m, turn_rad = _bends(skill, probe)
        found = dict(zip(objective.channels, probe.responses.nanmean(dim=1).tolist(), strict=True))
        runs = [cell["summary"] | cell["scorecard"] for cell in own]

        def mean(key: str, runs: list[Cell] = runs) -> float:
            return fmean(run[key] for run in runs)

        rows.append(
            {
                "Method": METHODS[name][0],
                "Spin, rad/s": f"{found['spin_rad_s']:.2f}",
                "Speed, m/s": f"{found['speed_m_s']:.2f}",
                "Patch error": f"{100 * found['patch_m']:.1f} cm",
                "Slip, m/s": f"{found['slip_m_s']:.2f}",
                "Correct foot": f"{probe.reliability:.1%}",
                "Median bow": f"{100 * bow_m.median():.1f} cm",
                "Median turn": f"{turn_rad.median().rad2deg():.1f}°",
                "`survival`": f"{mean('survival'):.2f}",
                "`success`": f"{mean('success'):.2f}",
                "Stages kept": f"{mean('stages_kept'):.1f} of {mean('stages'):.1f}",
                "Samples used": f"{mean('samples') / 1e6:.2f} M",
                "CPU time": f"{mean('cpu_seconds') / 60:.1f} min",
            }
        )
    terms = (
        f"Seeds of each method: {SEEDS}. Budget of each run: {BUDGET_SAMPLES:,} samples. "
        f"Ball positions: {CONTEXTS:,}."
    )
    write_table(PAGE, "responses", table := f"{markdown_table(rows)}\n\n{terms}")
    print(table, flush=True)


def _write_picture(skill: Skill, probes: dict[str, list[Probe]], cell: Cell) -> None:
    behavior = Path(cell["brain"]).with_suffix("")
    history = History.of(CheckpointStore(behavior, behavior.name).latest())
    assert history is not None
    shown = {"The plain kick": history.first} | {METHODS[k][0]: v[0] for k, v in probes.items()}
    ball = skill.settings.kick.ball
    draw_flights({k: tracks_from_above(ball, v, DRAWN_FLIGHTS) for k, v in shown.items()}, PICTURE)
    write_table(PAGE, "flights", f"![Each method's flights from above](images/{PICTURE.name})")


def _probe_file(brain: Path) -> Path:
    return brain.with_name(f"matched-{CONTEXTS}-{zlib.crc32(brain.read_bytes()):08x}.safetensors")


def _kept_probe(brain: Path) -> Probe:
    return Probe.from_stored(safetensors.torch.load_file(_probe_file(brain)))


def _probe_in_parallel(brains: list[Path]) -> None:
    """Those that have no probe yet, one core to each."""
    if not (brains := [brain for brain in brains if not _probe_file(brain).exists()]):
        return
    shares = share_out(len(brains))
    with ProcessPoolExecutor(len(shares), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(_probe_on, shares, [brains[at :: len(shares)] for at in range(len(shares))]))


def _probe_on(cores: list[int], brains: list[Path]) -> None:
    keep_to(cores)
    with one_torch_thread():
        for brain in brains:
            stored = matched_probe(BrainFile(brain), CONTEXTS, SEED).stored()
            write_atomically(_probe_file(brain), safetensors.torch.save(stored))
            print(f"Evaluated {brain.parent.name}", flush=True)


def _under(file: BrainFile, physics_hz: int, change: Change) -> tuple[Probe, Tensor]:
    """Its attempts, and the bow [N] of each. The brain is told of no change."""
    kick = file.skill.settings.kick
    other = {"mass_kg": change.ball * kick.ball.mass_kg, "grip": change.friction * kick.ball.grip}
    kick = kick.model_copy(update={"ball": kick.ball.model_copy(update=other)})
    skill = file.skill.with_settings(kick=kick)
    rates = skill.settings.control_hz, physics_hz
    character = _heavier(skill.character, change.links)
    engine = make_engine("mujoco", character, ATTEMPTS, *rates, props_of(skill))
    ones = torch.ones(ATTEMPTS)
    engine.vary(torch.arange(ATTEMPTS), ones, change.friction * GROUND_FRICTION * ones)
    on_their_way: deque[Tensor] = deque(maxlen=change.late_steps + 1)

    def late(world: World) -> tuple[Tensor, Tensor]:
        targets, memory = file.control(world)
        on_their_way.append(targets)
        return on_their_way[0], memory

    with one_torch_thread():
        probe = run_probe(skill, late, engine, SEED)
    return probe, _bends(skill, probe)[0]


def _bends(skill: Skill, probe: Probe) -> tuple[Tensor, Tensor]:
    """Bow and turn [N]. A miss, or the wrong foot, counts as none."""
    bow_m, turn_rad = bow_and_turn(skill.settings.kick.ball, probe.launch)
    return bow_m * probe.reliable, turn_rad * probe.reliable


def _heavier(character: Character, factor: float) -> Character:
    described = character.model_dump()
    for body in described["bodies"]:
        body["mass_kg"] *= factor
        if inertia := body.get("inertia"):
            inertia["moments_kg_m2"] = [factor * moment for moment in inertia["moments_kg_m2"]]
    return Character.model_validate(described)


def _shipped(name: str) -> Path:
    return find_brain(str(ROOT / "exports" / name))


def _span(interval: Interval | None, style: str) -> str:
    return f"[{interval[0]:{style}}, {interval[1]:{style}}]" if interval else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seeds", type=int, choices=range(1, SEEDS + 1), default=SEEDS)
    options, sys.argv[1:] = parser.parse_known_args()
    SEEDS = options.seeds
    sys.exit(run_benchmarks(PAGE.name, (kicks, recipe, methods, transfer), __doc__))
