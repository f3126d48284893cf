"""MuJoCo Warp against the embedded engine: on a GPU if there is one, or else on Warp's CPU."""

import functools
import sys

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from animation.geometry import quaternions as quat
from env_bridge.engine import StartState
from env_bridge.engines import make_engine
from tests.made_skills import shipped, tiny_config
from trainer.cli.main import main
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.runs.checkpoints import CheckpointStore
from trainer.tasks.stage import build_stage
from trainer.training.run import train

COUNT = 4
EVERYONE = torch.arange(COUNT)
# Ball joints and hinges; and motors with limits of torque and speed.
RATES = {"humanoid": (30, 60), "g1_23": (50, 200)}
each_character = pytest.mark.parametrize("name", RATES)


@pytest.fixture(scope="module", autouse=True)
def quick_compiler():
    """Here the kernels take far longer to optimise than to run."""
    warp = pytest.importorskip("warp", reason='run pip install -e ".[gpu]"')
    if not torch.cuda.is_available():
        warp.config.optimization_level = 0


@functools.cache
def engines(name):
    character = load_character(name)
    return [make_engine(each, character, COUNT, *RATES[name]) for each in ("mujoco", "warp")]


class Twins:
    """The same calls go to both engines, which start alike: a little bent, and moving."""

    def __init__(self, name, lift_m=0.02, tilt_rad=0.05, speed_m_s=0.0):
        self.both, self.generator = engines(name), torch.Generator().manual_seed(1)
        kinematics = Kinematics(self.both[0].character)
        self.dofs = kinematics.dof_count
        root = 0.2 * self.noise(13)
        root[:, 2] = kinematics.standing_root_height_m + lift_m
        root[:, 3:7] = torch.tensor(quat.from_rotvec(tilt_rad * self.noise(3).double().numpy()))
        root[:, 7] += speed_m_s
        self.start = StartState(root, 0.05 * self.noise(self.dofs), self.noise(self.dofs))
        self.call("vary", EVERYONE, torch.ones(COUNT), torch.ones(COUNT))
        self.call("place", EVERYONE, self.start)

    def noise(self, size):
        return torch.randn(COUNT, size, generator=self.generator)

    def call(self, method, *arguments):
        return [getattr(engine, method)(*arguments) for engine in self.both]

    def step(self, steps=1, target_rad=0.2, force_n=0.0):
        for _ in range(steps):
            self.call("step", target_rad * self.noise(self.dofs), force_n * self.noise(3))
        return self.agreed()

    def agreed(self):
        """Warp's state, which must be within a millimetre of the other's."""
        theirs, ours = self.call("read")
        assert_close(ours.bodies[..., :3], theirs.bodies[..., :3], atol=1e-3, rtol=0)
        assert_close(ours.bodies[..., 3:7], theirs.bodies[..., 3:7], atol=3e-3, rtol=0)
        assert_close(ours.bodies[..., 7:], theirs.bodies[..., 7:], atol=0.05, rtol=0)
        assert torch.equal(ours.blew_up, theirs.blew_up)
        self.touch_alike = torch.equal(ours.on_ground, theirs.on_ground)
        return ours


@each_character
def test_drives_limits_and_forces_agree_in_the_air(name):
    twins = Twins(name, lift_m=3.0, tilt_rad=1.0)
    assert_close(twins.agreed().bodies[:, 0], twins.start.root, atol=1e-5, rtol=0)
    # Targets so wild that the motors reach their limits.
    assert not twins.step(4, target_rad=0.6, force_n=200.0).on_ground.any()


@each_character
def test_landings_agree_in_motion_and_in_what_touches(name):
    twins, touched = Twins(name), False
    for _ in range(8):
        touched |= twins.step(target_rad=0.05).on_ground.any(dim=1)
        assert twins.touch_alike
    assert touched.all()


@each_character
def test_each_character_has_its_own_gains_and_friction(name):
    plain = Twins(name, lift_m=0.0, speed_m_s=1.0).step(6, 0.05).bodies
    twins = Twins(name, lift_m=0.0, speed_m_s=1.0)
    twins.call("vary", EVERYONE[1:], torch.tensor([0.3, 2.0, 1.0]), torch.tensor([1.0, 1.0, 0.1]))
    moved_m = (twins.step(6, 0.05).bodies - plain)[..., :3].abs().amax(dim=(1, 2))
    assert moved_m[0] < 1e-4 and moved_m[1:].min() > 3e-3


def test_a_push_acts_at_its_point_for_one_step():
    plain = Twins("humanoid", lift_m=3.0).step(3, target_rad=0.0).bodies
    twins = Twins("humanoid", lift_m=3.0)
    ids, bodies = torch.tensor([1, 1, 3]), torch.tensor([2, 2, 5])
    points_m = twins.agreed().bodies[ids, bodies, :3] + 0.2 * twins.noise(3)[:3]
    twins.call("push", ids, bodies, 300.0 * twins.noise(3)[:3], points_m)
    moved_m = (twins.step(3, target_rad=0.0).bodies - plain)[..., :3].abs().amax(dim=(1, 2))
    assert (moved_m > 3e-3).tolist() == [False, True, False, True]


def test_a_blow_up_costs_only_its_own_character_until_it_is_placed():
    twins = Twins("humanoid", lift_m=3.0)
    targets, force_n = torch.zeros(COUNT, twins.dofs), torch.zeros(COUNT, 3)
    targets[0, 0], force_n[2, 0] = torch.nan, 1e9
    twins.call("step", targets, force_n)
    assert twins.agreed().blew_up.tolist() == [True, False, True, False]
    again = torch.tensor([0, 2])
    twins.call("place", again, StartState(*(each[again] for each in vars(twins.start).values())))
    assert not twins.agreed().blew_up.any() and not twins.step(2).blew_up.any()


@each_character
def test_there_is_room_for_the_contacts_of_a_fall(name):
    twins = Twins(name, tilt_rad=1.0)
    warp = twins.both[1]
    warp.vary(EVERYONE, torch.full([COUNT], 0.02), torch.ones(COUNT))
    for _ in range(round(1.3 * warp.control_hz)):
        warp.step(torch.zeros(COUNT, twins.dofs), torch.zeros(COUNT, 3))
        assert not (state := warp.read()).blew_up.any()
    assert state.on_ground.sum(dim=1).min() >= 3 and state.bodies[..., 2].min() > -0.02


def test_a_snapshot_carries_on_the_same():
    twins = Twins("humanoid")
    twins.call("vary", EVERYONE, torch.full([COUNT], 0.5), torch.full([COUNT], 0.2))
    before, warp = twins.step(5, 0.05), twins.both[1]
    snapshot, action = warp.snapshot(), (0.2 * twins.noise(twins.dofs), twins.noise(3))
    warp.step(*action)
    after = warp.read()
    Twins("humanoid", lift_m=3.0).step()
    warp.restore(snapshot)
    assert_close(vars(warp.read()), vars(before), atol=1e-6, rtol=0)
    warp.step(*action)
    assert_close(vars(warp.read()), vars(after), atol=1e-3, rtol=0)


def test_the_shipped_walker_takes_the_same_steps():
    file = shipped("walk")
    theirs, ours = (
        run_episodes(file.skill, file.control, COUNT, 2.0, 0, engine, 0.0)
        for engine in ("mujoco", "warp")
    )
    assert ours.alive.all() and ours.body_pos[:, -1, 0, :2].norm(dim=1).max() > 0.5
    assert_close(ours.body_pos, theirs.body_pos, atol=0.02, rtol=0)
    assert (ours.on_ground != theirs.on_ground).float().mean() < 0.005


def test_a_run_trains_exports_and_resumes_in_either_engine(tmp_path):
    small = ("hyperparameters.buffer_size=32", "hyperparameters.batch_size=16")
    weights = []
    for turn, engine in enumerate(("warp", "warp", "mujoco"), 1):
        steps = f"max_steps={64 * turn}"
        config = tiny_config(tmp_path, *small, steps, engine=engine, resume=turn > 1)
        summary = train(config, last_exam=False, report=False)
        run = config.checkpoint_settings.run_path
        assert summary["samples"] == 64 * turn and summary["blow_ups"] == 0
        assert BrainFile(run / summary["brain"]).skill.settings.engine == engine or turn == 2
        latest = CheckpointStore(run / "Balancer", "Balancer").latest()
        # Episodes carry on, unless the engine has changed.
        assert latest.group("practice_episodes")["clock"] == (16, 32, 16)[turn - 1]
        weights.append(latest.group("brain")["actor.0.weight"].numpy())
    assert 0.0 < np.abs(np.diff(weights, axis=0)).max(axis=(1, 2)).min() < 0.1


@pytest.mark.parametrize(("name", "needs"), [("throw", "props"), ("terrain_stairs", "terrain")])
def test_props_and_terrain_are_refused(name, needs):
    with pytest.raises(InputError, match=f"needs {needs}.*--engine mujoco"):
        build_stage(shipped(name).skill, "warp", 1, 0, True)


def test_without_the_extra_the_way_out_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mujoco_warp", None)
    assert main(["eval", "exports/balance", "--engine", "warp"]) == 2
    assert 'pip install -e ".[gpu]"' in capsys.readouterr().err
