"""Checks the PhysX engine, then scores the shipped brains in it. Rewrites docs/physx.md's table.

python -m benchmarks.physx [checks] [others] [walk] [balance]

It needs the extra `physx`, and exits with 1 if a check fails or a floor is missed.
"""

import functools
import sys
from unittest import mock

import numpy as np
import pytest
import torch

from benchmarks.doc_tables import write_table
from benchmarks.runs import ROOT, machine, markdown_table
from env_bridge.engines import ENGINES
from env_bridge.physx.engine import PhysxEngine
from env_bridge.physx.scene import UNITY_PACKAGE_SOLVER, Solver, origins_m
from tests.env_bridge import test_embedded_engine as shared
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.scoring import score_brain
from trainer.runs.locating import find_brain
from trainer.tasks.stage import props_of

BRAINS = ("walk", "balance")
PUSH_NEWTONS = 150.0
LEAST_SURVIVAL = 0.95
# Only the first brain tries the other solvers.
# What to call it, the solver (None for MuJoCo), and how many episodes to run.
PHYSICS = (
    ("MuJoCo, where it trained", None, 100),
    ("**PhysX, TGS 32: the package's**", UNITY_PACKAGE_SOLVER, 100),
    ("PhysX, TGS 8", Solver("TGS", 8), 20),
    ("PhysX, PGS 32", Solver("PGS", 32), 20),
    ("PhysX, PGS 6: Unity's default", Solver("PGS", 6), 20),
)


def checks() -> bool:
    """The embedded engine's closed-form tests, with PhysX in its place, and those below."""
    # These two ask for equality to the bit, which one shared scene does not give.
    inexact = "not snapshot and not ends_that_simulation_alone"
    with mock.patch.dict(ENGINES, mujoco=PhysxEngine):
        return pytest.main(["-q", shared.__file__, __file__, "-k", inexact]) == 0


def test_a_drives_step_response_is_that_of_a_damped_spring():
    engine, kinematics, state = shared.placed(shared.crane(), height_m=100.0, physics_hz=240)
    worlds = (shared.run(engine, 1, state.joint_pos + 0.2) for _ in range(15))
    angles = [shared.joint_angles(kinematics, world.bodies)[0, 0] for world in worlds]
    inertia_kg_m2 = 2.0 * 0.5**2 + 0.01
    rate = np.roots([inertia_kg_m2, 20.0, 200.0])[0]
    seconds = np.arange(1, 16) / 30
    left = np.exp(rate.real * seconds) * (
        np.cos(rate.imag * seconds) - rate.real / rate.imag * np.sin(rate.imag * seconds)
    )
    np.testing.assert_allclose(angles, 0.2 * (1.0 - left), atol=0.006)


def test_characters_pass_through_each_other():
    alone, _, state = shared.placed(shared.HUMANOID, count=4)
    on_one_spot = state.root.clone()
    on_one_spot[:, :3] -= torch.tensor(origins_m(4)).float()
    together, *_ = shared.placed(shared.HUMANOID, count=4, root=on_one_spot)
    heights = [shared.run(each, 10, state.joint_pos).bodies[..., 2] for each in (alone, together)]
    np.testing.assert_allclose(*heights, atol=1e-4)


@pytest.mark.parametrize("poison", [float("nan"), 1e12])
def test_a_blow_up_leaves_the_others_standing(poison, capfd):
    engine, _, state = shared.placed(shared.HUMANOID, count=3)
    healthy = shared.run(shared.placed(shared.HUMANOID, count=3)[0], 2, state.joint_pos)
    force = torch.zeros(3, 3)
    force[1, 0] = poison
    engine.step(state.joint_pos, force)
    assert engine.read().blew_up.tolist() == [False, True, False]
    assert engine.read().bodies.isfinite().all()
    world = shared.run(engine, 1, state.joint_pos)
    assert not world.blew_up.any() and not capfd.readouterr().out
    np.testing.assert_allclose(world.bodies[::2, :, :3], healthy.bodies[::2, :, :3], atol=1e-4)


def scores(brain: str) -> bool:
    file, rows, met = find_brain(str(ROOT / "exports" / brain)), [], True
    for physics, solver, episodes in PHYSICS if brain == BRAINS[0] else PHYSICS[:2]:
        engine = "physx" if solver else "mujoco"
        with mock.patch.dict(ENGINES, physx=functools.partial(PhysxEngine, solver=solver)):
            plain, pushed = (
                score_brain(file, episodes, engine=engine, push_newtons=newtons)
                for newtons in (0.0, PUSH_NEWTONS)
            )
        rows.append(
            {
                "Physics": physics,
                "Episodes": str(episodes),
                "`survival`": f"{plain['survival']:.2f}",
                "Pose error": f"{plain['pose_error_cm']:.1f} cm",
                "Foot slip": f"{plain['foot_slip_cm_s']:.1f} cm/s",
                f"Survives {PUSH_NEWTONS:.0f} N": f"{pushed['survival']:.2f}",
            }
        )
        print(*rows[-1].values(), sep=" | ", flush=True)
        met &= solver != UNITY_PACKAGE_SOLVER or plain["survival"] >= LEAST_SURVIVAL
    write_table(ROOT / "docs" / "physx.md", brain, f"{markdown_table(rows)}\n\n{machine()}")
    return met


def others() -> bool:
    """A short look at the other shipped brains that need no props or terrain. No floor."""
    rows = []
    for name in sorted({folder.name for folder in (ROOT / "exports").iterdir()} - set(BRAINS)):
        file = find_brain(str(ROOT / "exports" / name))
        skill = BrainFile(file).skill
        if props_of(skill) or skill.settings.terrain:
            continue
        card, at_home = (score_brain(file, 20, 10.0, engine=each) for each in ("physx", "mujoco"))
        rows.append(
            {
                "Brain": name,
                "`survival`": f"{card['survival']:.2f} ({at_home['survival']:.2f})",
                "Pose error": f"{card['pose_error_cm']:.1f} ({at_home['pose_error_cm']:.1f}) cm",
            }
        )
    write_table(ROOT / "docs" / "physx.md", "others", f"{markdown_table(rows)}\n\n{machine()}")
    return True


if __name__ == "__main__":
    parts = {"checks": checks, "others": others}
    parts |= {name: functools.partial(scores, name) for name in BRAINS}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(0 if all(results) else 1)
