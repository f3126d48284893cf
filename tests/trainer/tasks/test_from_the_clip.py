"""What imitate.yaml takes from a clip, and how practice adapts to it."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from animation.motions.motion import MotionTable
from env_bridge.engines import make_engine
from tests.made_skills import acrobat, skill, tiny_config, tiny_run
from trainer.brain.brain import Brain
from trainer.brain.card import describe
from trainer.bundled import CONFIGS
from trainer.config.loading import config_as_yaml, load_config
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.tasks import practice as practice_module
from trainer.tasks.demands import strength_for
from trainer.tasks.ending import Ending
from trainer.tasks.practice import Practice
from trainer.tasks.skill import load_skill
from trainer.tasks.world import World
from trainer.training.learner import Learner
from trainer.training.pretraining import cloning_steps_of
from trainer.training.warm_start import warm_start


def changed(own, **settings):
    return replace(own, settings=SkillSettings(**own.settings.model_dump() | settings))


def practice_of(own, count=32):
    return Practice(own, make_engine("mujoco", own.character, count, 30, 60), seed=0)


def coast(practice):
    seen = practice.world.seen
    still = torch.zeros(practice.world.engine.count, 29)
    return practice.step(seen.reference.joint_target.T, seen.next_memory, still)


def world_at(own, phase, physics_hz=60):
    engine = make_engine("mujoco", own.character, len(phase), 30, physics_hz)
    world = World(own, engine, 0, 0.0, False)
    world.start(torch.arange(len(phase)), anywhere=True, chosen_phase=phase)
    world.look()
    return world


def take_off_phase(own):
    phase = torch.linspace(0.0, 1.0, 200)
    aloft = own.perception.reference.at(phase, torch.zeros(0, 200)).planted.sum(dim=0) == 0
    return phase[aloft][0].item()


def imitating(*clips):
    (behavior,) = load_config(CONFIGS / "imitate.yaml", clip=clips).behaviors.values()
    return load_skill(behavior.skill)


def test_a_flip_is_acrobatic_and_a_walk_is_calm():
    flip, walk = acrobat(), imitating("walk")
    assert 0.5 < flip.demands.longest_flight_s < 0.8 and not flip.demands.touching
    assert flip.demands.exploration_rad > walk.demands.exploration_rad
    assert 2.0 == flip.settings.strength > walk.settings.strength >= 1.0
    assert (cloning_steps_of(flip), cloning_steps_of(walk)) == (0, 200)
    limits_cm = [
        [own.settled(own.settings.target, samples).pose_error_cm for own in (flip, walk)]
        for samples in (0, 1_250_000, 9_000_000)
    ]
    assert limits_cm == [[8.0, 5.0], [9.0, 6.0], [10.0, 10.0]]
    hip = flip.character.bodies[flip.kinematics.names.index("left_thigh")]
    assert hip.joint.torque_limit_nm == 2 * 336


def test_a_cartwheel_may_put_down_its_hands_also_as_the_second_clip(data_dir):
    both = imitating("walk", data_dir / "deepmimic/motions/humanoid3d_cartwheel.txt")
    assert both.demands.touching == ["left_hand", "right_hand"] and both.demands.acrobatic
    card = describe(Brain(both.perception, [4], "residual", torch.Generator()), 30, 60)
    assert {"left_hand", "right_hand"} <= set(card.may_touch_ground)
    assert not {"head", "chest", "pelvis"} & set(card.may_touch_ground)


def test_a_quicker_clip_gets_more_strength_but_never_more_than_two():
    walk = skill()
    (motion,) = walk.table.motions
    strengths = [
        strength_for([replace(motion, fps=motion.fps * speed)], walk.kinematics)
        for speed in (0.3, 1.5, 6.0)
    ]
    assert strengths[0] < strengths[1] <= strengths[2] == 2.0


def test_auto_is_stored_as_it_was_written_and_a_wrong_word_is_refused(tmp_path):
    config = tiny_config(tmp_path, "strength=Auto", recipe="imitate")
    (tmp_path / "again.yaml").write_text(text := config_as_yaml(config))
    assert "strength: auto" in text and "early_termination: auto" in text
    assert load_config(tmp_path / "again.yaml").behaviors == config.behaviors
    for wrong in ("strength=much", "strength=0", "target.pose_error_cm=tight", "timing=free"):
        with pytest.raises(InputError, match=wrong.partition("=")[0]):
            tiny_config(tmp_path, wrong, recipe="imitate")


def test_a_body_in_flight_keeps_its_momentum_whatever_its_limbs_do():
    flip = acrobat()
    world = world_at(flip, torch.full([8], take_off_phase(flip) + 0.04), physics_hz=1200)
    body = flip.perception.body
    assert world.seen.momentum_error.abs().max() < 0.3
    before = body.momentum(world.seen.state)
    assert before.norm(dim=0).min() > 3.0
    for _ in range(6):
        wish = world.seen.reference.joint_target.T + world.dice.normal(0.1, 8, 28)
        world.step(wish, world.seen.next_memory)
        world.look()
    assert not world.on_ground.any()
    np.testing.assert_allclose(body.momentum(world.seen.state), before, atol=0.08)


def test_the_outlook_of_a_flight_is_gravity_alone():
    flip = acrobat()
    outlook = world_at(flip, torch.tensor([take_off_phase(flip) + 0.04])).seen.outlook
    np.testing.assert_allclose(outlook.velocity_change[:, 0], [0, 0, -0.2 * GRAVITY_M_S2], atol=0.1)
    assert outlook.momentum_change.abs().max() < 1e-3 and outlook.vigour > 2


def test_a_leap_that_is_too_low_ends_the_episode_only_by_the_clips_own_rule():
    flip = acrobat()
    seen = world_at(flip, torch.full([2], take_off_phase(flip) + 0.1)).seen
    seen.height_error.sub_(torch.tensor([0.1, 0.35]))
    rules = Ending(flip), Ending(changed(flip, early_termination=True))
    assert [rule.lost(seen, torch.zeros(2)).tolist() for rule in rules] == [
        [False, True],
        [False, False],
    ]


@pytest.mark.parametrize(("share", "low", "high"), [(1.0, 1.0, 1.0), (0.0, 0.1, 0.6)])
def test_a_retry_starts_shortly_before_the_failure(share, low, high):
    flip = changed(acrobat(), retry_failures=share)
    practice, failed_at, earlier_s = practice_of(flip), torch.full([32], torch.nan), []
    for _ in range(70):
        was_idle = practice.between_episodes
        outcome, phase = coast(practice), practice.world.seen.phase
        restarted = was_idle & ~practice.between_episodes & failed_at.isfinite()
        earlier_s += ((failed_at - phase)[restarted] % 1.0 * flip.table.motions[0].seconds).tolist()
        failed_at = torch.where(outcome.failed, phase, failed_at.masked_fill(restarted, torch.nan))
    assert len(earlier_s) > 30
    assert low <= np.mean([0.199 < seconds < 1.001 for seconds in earlier_s]) <= high


def test_a_share_of_episodes_can_start_as_a_game_does():
    phase = practice_of(changed(acrobat(), first_frame_starts=0.25), count=200).world.seen.phase
    assert (phase == 0).float().mean() == pytest.approx(0.25, abs=0.08) and phase.max() > 0.9


def test_randomisation_waits_until_an_acrobat_seldom_fails(monkeypatch):
    monkeypatch.setattr(practice_module, "_RAMP_SAMPLES", 320)
    failing, safe = practice_of(acrobat()), practice_of(changed(acrobat(), early_termination=False))
    assert not failing.privileged()[:, :4].any()
    for _ in range(45):
        coast(failing), coast(safe)
    assert (failing.randomised, safe.randomised) == (0.0, 1.0)
    assert practice_of(imitating("walk")).randomised == 1.0
    resumed = practice_of(acrobat()), practice_of(changed(acrobat(), randomisation={"ramp": False}))
    for practice, earlier in zip(resumed, (safe, failing), strict=True):
        practice.restore(earlier.snapshot())
        assert practice.randomised == 1.0


@pytest.mark.parametrize("loops", [True, False])
def test_the_pace_moves_the_phase_and_stays_within_its_limits(loops):
    flip = acrobat()
    (motion,) = flip.table.motions
    flip = replace(flip, table=MotionTable((), (replace(motion, loops=loops),)))
    brain = Brain(flip.perception, [4], "residual", torch.Generator())
    seen = world_at(flip, torch.tensor([0.3, 0.3, 0.3, 0.999])).seen
    action = torch.zeros(4, 29)
    action[:, -1] = torch.tensor([-50.0, 0.0, 50.0, 0.0])
    targets, memory = brain.respond(seen, action)
    pace = (memory[:3, 0] - 0.3) * motion.seconds * 30
    np.testing.assert_allclose(pace, [0.7, 1.0, 1.4], atol=1e-3)
    assert targets.shape == (4, 28) and (memory[3, 0] < 0.1 if loops else memory[3, 0] == 1.0)


def test_a_run_with_fixed_timing_carries_on_and_warm_starts_under_the_new_recipe(tmp_path, capsys):
    before = "timing=fixed", "foresight=false", "strength=2"
    _, run = tiny_run(tmp_path, *before, "max_steps=256", recipe="imitate")
    (behavior,) = tiny_config(tmp_path, recipe="imitate").behaviors.values()
    learner = Learner(load_skill(behavior.skill.model_copy(update={"strength": 2})), behavior, 0)
    warm_start(learner, run / "Imitator.onnx")
    world = learner.practice.world
    with torch.no_grad():
        theirs = BrainFile(run / "Imitator.onnx")(world.inputs, world.memory)
        torch.testing.assert_close(learner.brain.act(world.seen), theirs, atol=1e-4, rtol=0)

    after = "timing=adaptive", "foresight=true", "strength=auto"
    summary, _ = tiny_run(tmp_path, *after, "max_steps=512", recipe="imitate", resume=True)
    settings = BrainFile(run / "Imitator.onnx").skill.settings
    assert summary["samples"] == 512 and (settings.timing, settings.strength) == ("fixed", 2.0)
    assert "keeps timing: fixed" in capsys.readouterr().out
