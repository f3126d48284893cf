from dataclasses import replace
from math import exp, pi, tau
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from animation.geometry import quaternions as quat
from animation.motions.motion import Motion
from benchmarks import paper_measures as measures
from benchmarks.paper_rewards import WorldReference, joint_weights, step_rewards
from tests.made_skills import skill
from trainer.brain import rotations
from trainer.brain.rotations import column
from trainer.bundled import EXPORTS
from trainer.tasks import judging

NO_COMMAND, ORIGIN = torch.zeros(0, 1), torch.zeros(3, 1)


def walk_pose():
    return WorldReference(skill().perception.reference).advance(torch.zeros(1), NO_COMMAND, ORIGIN)


def rewards(**changes):
    pose = walk_pose()
    own = replace(pose, **{name: change(getattr(pose, name)) for name, change in changes.items()})
    return step_rewards(skill().kinematics, own, pose)[:, 0].tolist()


def test_the_humanoids_joint_weights_are_the_codes():
    leg, arm = [0.5, 0.3, 0.2], [0.3, 0.2, 0.0]
    assert joint_weights(skill().kinematics).tolist() == pytest.approx(
        [1.0, 0.5, 0.3, *leg, *leg, *arm, *arm]
    )


def test_both_rewards_by_hand():
    kinematics = skill().kinematics
    knee = kinematics.names.index("left_shin")
    bend, spin = torch.zeros(len(kinematics.jointed), 3, 1), torch.zeros(kinematics.dof_count, 1)
    bend[kinematics.jointed.index(knee), 1], spin[kinematics.dofs_of(knee)] = 0.5, 2.0
    assert rewards() == pytest.approx([1.0, 1.0])
    assert rewards(
        joint_quat=lambda q: rotations.multiply(q, rotations.from_rotvec(bend)),
        joint_vel=lambda v: v + spin,
    ) == pytest.approx(
        [
            0.65 * exp(-2 * 0.25) + 0.1 * exp(-0.1 * 4) + 0.25,
            0.5 * exp(-2 * 0.25 * 0.3 / 4.8) + 0.05 * exp(-0.1 * 4 * 0.3 / 4.8) + 0.45,
        ],
        abs=1e-5,
    )
    # Standing 10 cm aside costs the paper four hands and feet, and the code only the root.
    aside = column([0.0, 0.1, 0.0])
    assert rewards(
        body_pos=lambda p: p + aside,
        centre_pos=lambda p: p + aside,
        centre_vel=lambda v: v + 5 * aside,
    ) == pytest.approx(
        [
            0.75 + 0.15 * exp(-40 * 4 * 0.01) + 0.1 * exp(-10 * 0.01),
            0.7 + 0.2 * exp(-5 * 0.01) + 0.1 * exp(-0.25),
        ],
        abs=1e-5,
    )


@pytest.mark.parametrize("steps", [20, 45])
def test_the_reference_travels_with_the_phase_and_snaps_at_the_loop(steps):
    motion, reference = skill().table.motions[0], WorldReference(skill().perception.reference)
    for phase in torch.linspace(0.0, 0.9, steps):
        pose = reference.advance(phase[None], NO_COMMAND, ORIGIN)
    travel = motion.sample(np.array([0.9 * motion.seconds]))[0][0] - motion.root_pos[0]
    assert pose.body_pos[0, :2, 0].tolist() == pytest.approx(travel[:2], abs=0.003)
    pose = reference.advance(torch.tensor([0.02]), NO_COMMAND, column([5.0, 1.0, 3.0]))
    assert pose.body_pos[0, :, 0].tolist() == pytest.approx([5, 1, motion.root_pos[0, 2]], abs=0.02)


def test_a_clip_that_ends_is_normalised_by_its_own_length():
    # Of 10 steps: it ends on time, ends early by hurrying, and falls after 4.
    steps = torch.arange(31)
    alive = steps <= torch.tensor([[10], [8], [4]])
    phase = (steps / torch.tensor([[10], [8], [10]])).clamp(max=1.0)
    assert measures.possible_steps(alive, phase, 10.0).tolist() == [10, 8, 10]
    assert measures.possible_steps(alive, phase, None).tolist() == [30, 30, 30]


def test_steps_after_a_fall_earn_nothing(monkeypatch):
    looks = iter(range(100))
    monkeypatch.setattr(judging, "fallen", lambda *_: torch.tensor([False, next(looks) > 3]))
    monkeypatch.setattr(measures, "step_rewards", lambda *_: torch.tensor([[0.5] * 2, [1.0] * 2]))
    found = measures.normalised_return(EXPORTS / "balance", episodes=2, seconds=0.4)
    assert found == pytest.approx({"paper": 0.5 * 15 / 24, "code": 15 / 24})  # 12 + 3 steps


def test_the_largest_push_is_the_last_before_the_first_fall(monkeypatch):
    def falls(file, force_n, seed):
        return (force_n[0] > 725) | (force_n[1] == 240)

    monkeypatch.setattr(measures, "_open", lambda brain: None)
    monkeypatch.setattr(measures, "_falls", falls)
    assert measures.largest_push_n("any") == {"forwards": 720, "sideways": 230}
    assert measures.last_force_stood(torch.tensor([False, True])) is None


def test_a_push_comes_once_mid_cycle_with_its_whole_impulse():
    push, pushes = measures.MidCyclePush(column([100, 0, 0]), 1, skill().kinematics), {}
    state = SimpleNamespace(pos=torch.zeros(1, 3, 1), quat=column([[1, 0, 0, 0]]))
    for step in range(64):
        engine = SimpleNamespace(
            control_hz=32, push=lambda ids, body, force, at, k=step: pushes.update({k: force[0]})
        )
        phase = torch.tensor([step % 16 / 16])
        seen = SimpleNamespace(phase=phase, facing=column([0, 1]), state=state)
        push(SimpleNamespace(seen=seen, engine=engine))
    assert list(pushes) == list(range(24, 31))
    assert (sum(pushes.values()) / 32).tolist() == pytest.approx([0, 20, 0])


@pytest.mark.parametrize(("loops", "wanted"), [(True, 3), (False, 1)])
def test_only_turns_that_go_round_and_land_count(loops, wanted):
    def pitched(angle):
        return quat.from_rotvec(np.multiply.outer(angle, [0.0, -1.0, 0.0]))

    clip = Motion("flip", 20.0, np.zeros((21, 3)), pitched(np.linspace(0, tau, 21)), None, loops)
    cycles = np.arange(70) / 20 if loops else np.minimum(np.arange(70) / 20, 1.0)
    # Facing along Y: a flip, a hop, a flip the wrong way, and a flip that crashes on landing.
    angles = np.array([tau * cycles, np.sin(tau * cycles), -tau * cycles, tau * cycles])
    alive, in_air = torch.ones(4, 70, dtype=torch.bool), torch.zeros(4, 70, 1, dtype=torch.bool)
    alive[3, 19:], in_air[:, 5:15], in_air[:, 25:30] = False, True, True
    played = SimpleNamespace(
        alive=alive,
        on_ground=~in_air,
        phase=torch.tensor(cycles % 1 if loops else cycles).expand(4, -1),
        facing=torch.tensor([0.0, 1.0]).expand(4, 70, 2),
        body_quat=torch.tensor(quat.multiply(quat.from_yaw(pi / 2), pitched(angles)))[:, :, None],
    )
    found = measures.count_turns(played, clip, 0.05)
    assert found.reference_turns.tolist() == [wanted] * 4
    assert found.share.tolist() == [1, 0, -1, 0]
    assert found.air_s == pytest.approx([0.75, 0.75, 0.75, 0.5])
    assert found.longest_flight_s == pytest.approx([0.5] * 4)
