"""A free ball and a hoop over both links, against the embedded engine."""

import pytest
import torch

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from animation.handling.ball import FreeBall
from env_bridge.court import ball_prop, hoop_prop
from env_bridge.engine import EngineLostError
from env_bridge.engines import make_engine
from tests.editors.test_editor_engine import BOTH, coast, listening, random_start, started
from tests.made_skills import tiny_config
from trainer.tasks.clutter import loose_props
from trainer.tasks.skill import load_skill
from trainer.training.attach import Attachments
from trainer.training.learner import Learner
from trainer.training.news import News

PLAYER, ALL = load_character("player"), torch.arange(5)
COURT = (ball_prop(FreeBall(radius_m=0.15, mass_kg=0.4, restitution=0.6)), hoop_prop())


def on_court(source):
    engine = make_engine(source, PLAYER, len(ALL), 30, 120, COURT)
    engine.place(ALL, random_start(PLAYER, len(ALL), seed=1))
    return engine


def step(engine):
    engine.step(torch.zeros(len(ALL), Kinematics(PLAYER).dof_count), torch.zeros(len(ALL), 3))


def history(source):
    """The balls are thrown at each hand, the head, the floor and a turned board."""
    engine = on_court(source)
    hoop = torch.tensor([[3.0, 1.0, 3.05, 0.6, 0.0, 0.0, 0.8, *[0.0] * 6]])
    engine.place_prop(ALL[4:], 1, hoop)
    states = [engine.read()]
    for count in range(8):
        step(engine)
        if count == 0:
            balls = random_start(PLAYER, len(ALL), seed=2).root
            for row, name in enumerate([*PLAYER.hands, PLAYER.head]):
                body = states[0].bodies[row, Kinematics(PLAYER).names.index(name), :3]
                outward = torch.nn.functional.normalize(body - states[0].bodies[row, 0, :3], dim=0)
                balls[row, :3], balls[row, 7:10] = body + 0.42 * outward, -3.0 * outward
            balls[3, :3], balls[3, 7:] = torch.tensor([2, 2, 0.4]), torch.arange(-1.0, -7, -1)
            balls[4, :3], balls[4, 7:10] = torch.tensor([[3.0, 1.0, 3.6], [0.0, -4.0, 0.0]])
            engine.place_prop(ALL, 0, balls)
        states.append(engine.read())
    assert torch.equal(engine.read().props, states[-1].props)
    # An editor steps to give its first report, so until then its unplaced balls differ a little.
    fields = ("bodies", "props", "ball_force_n")
    return [torch.stack([getattr(state, field) for state in states[1:]]) for field in fields]


@BOTH
def test_the_ball_its_forces_and_the_hoop_equal_the_embedded_engines(stand_in, name):
    with listening(name) as editor:
        stand_in.play(name, editor.port, keeps_time=False)
        got = history(editor)
    stand_in.report()
    _, props, force_n = wanted = history("mujoco")
    torch.testing.assert_close(got, wanted, atol=2e-3, rtol=1e-3)
    assert force_n[:, 0, 0].max() > 1.0 and force_n[:, 2, 2].max() > 1.0
    assert props[-1, 3, 0, 9] > 0.0 and props[-1, 4, 0, 8] > 0.0  # both have bounced


@pytest.mark.parametrize(
    ("name", "features", "message"),
    [
        ("unity", None, "a ball and a hoop, which the Footwork package in Unity is too old"),
        ("unreal", ["ball"], "needs a hoop, .* 'footwork export --unreal PROJECT'"),
    ],
)
def test_an_older_editor_serves_skills_without_a_ball_and_is_refused_for_others(
    stand_in, name, features, message
):
    with listening(name) as editor:
        stand_in.play(name, editor.port, features=features, keeps_time=False)
        with pytest.raises(EngineLostError, match=message):
            on_court(editor).read()
        stand_in.report()
        stand_in.play(name, editor.port, features=features, keeps_time=False)
        assert not coast(started(editor), 2).blew_up.any()
    stand_in.report()


def test_an_editor_that_knows_no_air_is_refused_a_football(stand_in):
    with listening("unity") as editor:
        stand_in.play("unity", editor.port, keeps_time=False)
        props = (ball_prop(FreeBall(lift=1.0)),)
        with pytest.raises(EngineLostError, match=r"needs a football, .* too old"):
            make_engine(editor, load_character("humanoid"), 1, 30, 120, props).read()
    stand_in.report()


def test_nan_in_a_ball_ends_that_characters_episode(stand_in):
    with listening("unreal") as editor:
        stand_in.play("unreal", editor.port, fault="nan ball", at_step=1, keeps_time=False)
        state = on_court(editor).read()
    stand_in.report()
    assert state.blew_up.tolist() == [False, False, True, False, False]
    assert state.props.isfinite().all() and state.ball_force_n.isfinite().all()
    assert "NaN for the ball of character 2" in editor.said[-1]


@pytest.mark.parametrize("props", [COURT[1:], COURT[:1] * 2, COURT + loose_props(1)])
def test_other_props_are_refused(props):
    with listening("unreal") as editor, pytest.raises(InputError, match="--engine mujoco"):
        make_engine(editor, PLAYER, 1, 30, 120, props)


def test_play_shows_the_dribble_with_a_ball_at_every_start(stand_in, tmp_path):
    (behavior,) = tiny_config(tmp_path, recipe="dribble").behaviors.values()
    news, said = News(Learner(load_skill(behavior.skill), behavior, seed=0)), []
    with Attachments(news, "Dribbler", 0, said.append) as watchers:
        stand_in.play("unity", watchers.ports["unity"], fault="stop", at_step=10, keeps_time=False)
        report = stand_in.report()
    assert report["steps"] == 10 and report["placed_balls"] == report["placed"] >= 4
    assert report["setups"][0]["free_ball"] == behavior.skill.ball.model_dump()
