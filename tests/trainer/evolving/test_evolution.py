"""The loop, on a toy whose truth is known, and then in real runs."""

import math
import signal
from types import SimpleNamespace

import pytest
import torch

from animation.errors import InputError
from tests.made_skills import skill, tiny_config, tiny_run
from trainer.config.skill_responses import Evolve, Response
from trainer.evaluation.brain_file import BrainFile
from trainer.evolving import sensitivity
from trainer.evolving.edits import candidates
from trainer.evolving.evolution import Evolution
from trainer.evolving.history import History
from trainer.evolving.matched import matched_probe
from trainer.evolving.probe import Probe
from trainer.evolving.rollback import remember
from trainer.learning.networks import Normaliser
from trainer.learning.optimiser import Optimiser
from trainer.runs.checkpoints import CheckpointStore
from trainer.tasks.imitate import Imitate
from trainer.tasks.responses import Channel, Objective
from trainer.tasks.skill import TASKS
from trainer.training.learner import Learner

CHANNELS = {"patch": Channel("", 0.05), "spin": Channel("", 5.0, rises=True)}
WISHES = {
    "patch": Response(target=0.0, scale=0.02, within=0.03),
    "spin": Response(target=12.0, scale=8.0, within=2.0),
}
WISH = Objective(CHANNELS, WISHES)
PROBE_SAMPLES = 5


class Toy(Evolution):
    """It strikes 15.8 cm off the patch, and only a strike within 8 cm makes any spin."""

    upright_samples = 0

    def __init__(self, max_steps=400, pace=2e-3, seed=0, **settings):
        self.pace, self.off_m = pace, torch.nn.Linear(1, 1, bias=False)
        optimiser = Optimiser(self.off_m)
        optimiser.values.fill_(0.158)
        task = SimpleNamespace(channels=CHANNELS, objective=WISH)
        evolve = Evolve(stage_samples=20, **settings)
        self.learner = SimpleNamespace(
            steps=0,
            skill=skill().with_settings(responses=WISHES, evolve=evolve),
            behavior=SimpleNamespace(max_steps=max_steps),
            practice=SimpleNamespace(world=SimpleNamespace(task=task)),
            brain=SimpleNamespace(normaliser=Normaliser(1)),
            ppo=SimpleNamespace(optimisers={"policy": optimiser}, adaptive_rate=1.0),
            let_critic_catch_up=lambda: None,
        )
        self.task, self.values, self.probes = task, optimiser.values, 0
        super().__init__(self.learner, seed)

    def responses(self, off_m):
        patch = (off_m + torch.linspace(-0.004, 0.004, 9)).abs()
        return torch.stack([patch, 14.0 * (1.0 - patch / 0.08).relu()])

    def is_reliable(self):
        return True

    def share_upright(self):
        self.learner.steps += self.upright_samples
        return 1.0

    def probe(self):
        self.probes += 1
        reliable = torch.full([9], float(self.is_reliable()))
        return Probe(self.responses(self.values), reliable, torch.zeros(0, 9), PROBE_SAMPLES)

    def run(self):
        while not self.ending:
            if self.is_due:
                self.advance(lambda line: None)
                continue
            off_m = self.values.clone().requires_grad_()
            self.task.objective.reward(self.responses(off_m)).mean().backward()
            self.values += self.pace * off_m.grad.clamp(-1.0, 1.0)
            self.learner.steps += 1
        return self.history.log


def test_excitation_is_the_kernels_slope_and_peaks_where_the_scale_is_the_distance():
    responses = torch.tensor([[0.158], [0.0]])

    def at(scale):
        wishes = {name: wish.model_copy(update={"scale": scale}) for name, wish in WISHES.items()}
        return sensitivity.excitation(Objective(CHANNELS, wishes), responses)

    for scale in (0.02, 0.1, 0.158, 1.0):
        slope = 2 * 0.158 / scale**2 * math.exp(-((0.158 / scale) ** 2))
        assert at(scale).tolist() == pytest.approx([0.05 * slope, 0.0], rel=1e-4, abs=0)
    assert at(0.158)[0] > max(at(0.15)[0], at(0.17)[0])
    assert sensitivity.starved(WISH, responses) == ["patch", "spin"]
    assert sensitivity.starved(WISH, torch.tensor([[0.0], [5.0]])) == []


def test_one_lucky_attempt_does_not_hide_that_the_rest_are_starved():
    responses = torch.tensor([[0.158] * 20, [-6.0] * 19 + [5.0]])
    assert sensitivity.starved(WISH, responses) == ["patch", "spin"]
    assert sensitivity.excitation(WISH, responses)[1] < sensitivity.STARVED_BELOW


def test_progress_is_not_won_by_giving_up_a_channel_or_by_missing():
    def progress(before, after):
        return sensitivity.progress(WISH, *(torch.tensor(x)[:, None] for x in (before, after)))

    assert progress([0.1, 2.0], [0.05, 7.0]) == pytest.approx(1.0)  # from 2 units each to 1
    assert progress([0.1, 2.0], [0.0, -7.0]) < 0.0  # 2 units gained, and only 1.8 lost
    assert progress([0.5, -20.0], [math.nan, math.nan]) == 0.0
    assert progress([math.nan, math.nan], [0.05, 7.0]) == pytest.approx(2.0)


def test_edits_keep_to_the_radius_and_to_the_weights_sum():
    found = list(candidates(WISH, WISH, math.log(2.0)))
    assert {each.edit.parameter for each in found} == {"scale", "weight"}
    assert max(each.edit.after for each in found if each.edit.channel == "spin") == 16.0
    for each in found:
        ratios = torch.cat([each.objective.scale / WISH.scale, each.objective.weight / WISH.weight])
        assert ratios.log().norm() < 0.695
        assert each.objective.weight.sum() == pytest.approx(2.0)


def test_rise_widens_the_patch_first_and_finds_the_spin_that_plain_training_never_does():
    rise, plain = Toy(), Toy(method="final")
    log = rise.run()
    assert str(log.stages[0].chosen) == "patch scale 0.02 to 0.1"
    assert log.stages[0].starved == ["patch", "spin"]
    assert log.stages[1].radius == pytest.approx(1.5 * math.log(5))
    assert log.latest.means["spin"] > 12.0 and rise.ending == "no_gain"
    assert plain.run().latest.means["spin"] == 0.0
    assert (plain.ending, plain.learner.steps, plain.probes) == ("max_steps", 400, 2)


@pytest.mark.parametrize("method", ["rise", "curriculum", "unranked", "unchecked"])
def test_probes_come_out_of_the_one_budget(method):
    toy = Toy(max_steps=90, pace=1e-4, method=method, least_progress=-1.0)
    assert all(stage.verdict for stage in toy.run().stages)
    assert (toy.ending, toy.learner.steps, toy.probes) == (
        "max_steps",
        90,
        4,
    )  # 20 + 20 + 30, and 4 x 5


def test_the_last_whole_episodes_are_inside_the_budget_too():
    class Careful(Toy):
        upright_samples = 7

    toy = Careful(max_steps=90, pace=1e-4, least_progress=-1.0)
    toy.run()
    assert (toy.ending, toy.learner.steps) == ("max_steps", 90)


def test_the_curriculum_follows_what_has_been_changing_and_unranked_its_seed():
    toy = Toy(method="curriculum", max_steps=60)
    toy.values.fill_(0.05)
    first, second = toy.run().stages
    assert first.chosen.edit is None and second.chosen.gain > 0.0
    # The patch's kernel rose from 0 to 0.77, and the spin's only from 0.35 to 0.9.
    assert second.parameters["patch"][1] > second.parameters["spin"][1]
    edits = [Toy(40, seed=s, method="unranked").run().stages[0].chosen.edit for s in (1, 1, 2)]
    assert edits[0] == edits[1] != edits[2]


def test_an_unreliable_stage_is_undone_until_the_radius_runs_out_unless_unchecked():
    class Clumsy(Toy):
        def is_reliable(self):
            return self.probes == 1

    toy = Clumsy(least_radius=0.3)
    log = toy.run()
    assert toy.ending == "radius" and not log.kept
    assert [stage.radius / math.log(5) for stage in log.stages] == [1.0, 0.5, 0.25]
    assert [stage.probes for stage in log.stages] == [2, 2, 2]
    assert log.stages[0].verdict.progress > 0.5 and log.stages[0].verdict.fault == "too unreliable"
    assert toy.values == 0.158 and toy.task.objective.wishes == WISHES
    assert Clumsy(method="unchecked").run().latest.means["spin"] > 12.0


def test_a_stage_that_falls_after_its_response_is_undone_unless_it_always_fell():
    class Toppling(Toy):
        def share_upright(self):
            return 1.0 if self.probes == 1 else 0.5

    class Unsteady(Toy):
        def share_upright(self):
            return 0.5

    toy = Toppling()
    log = toy.run()
    assert len(log.stages) == 1 and toy.ending == "max_steps"
    assert not log.kept and log.stages[0].verdict.fault == "50% of its episodes end in a fall"
    assert Unsteady().run().latest.means["spin"] > 12.0


@pytest.mark.parametrize(("misses", "kept"), [({4}, True), ({2, 4}, True), ({4, 5}, False)])
def test_learning_to_stand_uses_up_none_of_an_edits_tries(misses, kept):
    class Wobbly(Toy):
        def share_upright(self):
            return 0.5 if 1 < self.probes < 6 else 1.0

        def is_reliable(self):
            return self.probes not in misses

    assert Wobbly().run().stages[0].verdict.kept == kept


class Bowing(Imitate):
    """Where the root is after three steps. The second character never gets that far."""

    channels = {"height_m": Channel("", 0.01), "ahead_m": Channel("", 0.01)}  # noqa: RUF012

    def prepare_state(self, count):
        self.state |= {name: torch.zeros(count) for name in ("responded", "reliable", "age")}
        self.state["responses"] = torch.full([2, count], torch.nan)

    def start(self, ids, anywhere, dice):
        self.state["age"][ids] = 0.0
        return super().start(ids, anywhere, dice)

    def advance(self, seen, fell, seconds_left, dice):
        state = self.state
        state["age"] += 1.0
        state["responded"] = state["reliable"] = (state["age"] > 3.0).float()
        state["responses"] = seen.state.pos[0, [2, 0]].clone()
        state["responses"][:, 1] = torch.nan
        return super().advance(seen, fell, seconds_left, dice)

    def goal_reward(self, seen, haste):
        return self.objective.reward(self.state["responses"])


EVOLVING = (
    "responses={height_m: {target: 0.7, scale: 0.04, within: 0.1}, ahead_m: {target: 0, scale: 1}}",
    "rewards.goal=0.5",
    "evolve={stage_samples: 512, contexts: 8, tries: 1, least_progress: -100}",
    "max_steps=1700",
    "env_settings.no_view=true",
)


@pytest.fixture
def bowing(monkeypatch):
    monkeypatch.setitem(TASKS, "imitate", Bowing)


def stored(run):
    return CheckpointStore(run / "Balancer", "Balancer")


@pytest.mark.usefixtures("bowing")
def test_a_resumed_run_is_the_unbroken_one_and_ships_what_was_accepted(tmp_path, monkeypatch):
    measure, improve, stops = sensitivity.progress, Learner.improve, []

    def every_second_fails(wish, before, after):
        return measure(wish, before, after) - 1000.0 * (1000 < learners[-1].steps < 1200)

    def interrupted(learner):
        learners.append(learner)
        if stops and learner.steps >= stops[0]:
            stops.pop()
            signal.raise_signal(signal.SIGINT)
        return improve(learner)

    learners = []
    monkeypatch.setattr(sensitivity, "progress", every_second_fails)
    monkeypatch.setattr(Learner, "improve", interrupted)
    monkeypatch.setattr(Evolution, "share_upright", lambda _: 1.0)
    monkeypatch.setattr(Evolution, "upright_samples", 0)
    summary, straight = tiny_run(tmp_path, *EVOLVING, run_id="straight")
    assert (summary["stages"], summary["stages_kept"]) == (3, 2)
    assert summary["samples"] == 6 * 256 + 4 * 8 * 3 + 256

    stops.append(500)  # in the second stage, which will be undone
    summary, run = tiny_run(tmp_path, *EVOLVING)
    assert (summary["ended_by"], summary["samples"]) == ("interrupted", 3 * 256 + 2 * 24)
    assert summary["brain_samples"] == 2 * 256 + 2 * 24
    assert "Under way" in (run / "report.html").read_text("utf-8")
    tiny_run(tmp_path, *EVOLVING, resume=True)
    ours, theirs = stored(run).latest(), stored(straight).latest()
    torch.testing.assert_close(ours.tensors, theirs.tensors, rtol=0, atol=0, equal_nan=True)
    assert ours.state["evolution"] == theirs.state["evolution"]

    page = (run / "report.html").read_text("utf-8")
    assert page.count(">Kept<") == 2 and page.count(">Undone<") == 1
    assert "height_m scale 0.04 to 0.2" in page and "Starved: height_m" in page

    file = BrainFile(run / "Balancer.onnx")
    first, again, other = (matched_probe(file, 4, seed).responses for seed in (0, 0, 1))
    torch.testing.assert_close(first, again, equal_nan=True, rtol=0, atol=0)
    assert first[:, 1].isnan().all() and first[1, 0] != other[1, 0]
    accepted = History.of(ours).accepted.responses
    torch.testing.assert_close(first[:, 0], accepted[:, 0], atol=0.02, rtol=0)


@pytest.mark.usefixtures("bowing")
def test_whole_episodes_show_a_fall_and_count_against_the_budget(tmp_path):
    (behavior,) = tiny_config(tmp_path, *EVOLVING).behaviors.values()
    settings = dict(behavior.skill) | {"episode_seconds": 0.2}
    learner = Learner(skill().with_settings(**settings), behavior, 0)
    evolution = Evolution(learner, 0)
    assert evolution.share_upright() == 1.0 and learner.steps == 8 * 6 == evolution.upright_samples
    learner.skill = learner.skill.with_settings(episode_seconds=3.0)
    learner.brain.actor[-1].bias.data += 5.0
    assert evolution.share_upright() == 0.0


@pytest.mark.usefixtures("bowing")
def test_undoing_a_stage_restores_all_that_the_learner_had_learned(tmp_path):
    config = tiny_config(tmp_path, *EVOLVING, "evolve.least_progress=100")
    (behavior,) = config.behaviors.values()
    learner = Learner(skill().with_settings(**dict(behavior.skill)), behavior, 0)
    evolution = Evolution(learner, 0)

    def everything():
        ppo = learner.ppo
        modules = learner.brain, learner.policy, ppo.critic
        states = [*(m.state_dict() for m in modules), *(o.state for o in ppo.optimisers.values())]
        return [x.clone() for each in states for x in each.values()], ppo.adaptive_rate

    before = everything()
    assert evolution.advance(print) and not evolution.advance(print)
    assert learner.critic_only_updates
    learner.critic_only_updates = 0
    learner.improve()
    assert not torch.equal(
        remember(learner)["policy.values"], evolution.history.learned["policy.values"]
    )
    assert not evolution.advance(print)
    torch.testing.assert_close(everything(), before, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["evolve=true"], "Add a wish to responses"),
        ([*EVOLVING, "rewards.goal=0"], "rewards.goal pays"),
        ([*EVOLVING, "evolve.method=rice"], "rise"),
        ([*EVOLVING, "evolve.radius=0.01"], "below least_radius"),
    ],
)
def test_a_recipe_that_cannot_evolve_is_told_why(tmp_path, assignments, message):
    with pytest.raises(InputError, match=message):
        tiny_config(tmp_path, *assignments)
