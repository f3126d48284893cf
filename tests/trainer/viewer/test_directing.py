"""The brains that a game directs: on terrain, with a ball, by a stick and by buttons."""

import dataclasses
import functools
import json

import numpy as np
import pytest

from animation.geometry import quaternions as quat
from env_bridge.terrain.courses import KINDS, make_course
from env_bridge.terrain.terrain import Terrain
from tests.made_skills import skill
from tests.trainer.viewer.test_playground import ALONG_Y, follow, play, with_motions
from tests.trainer.viewer.watcher import Watcher, wait_until
from trainer.bundled import EXPORTS
from trainer.evaluation.brain_file import BrainFile
from trainer.tasks import crossing
from trainer.threads import one_torch_thread
from trainer.viewer import telling
from trainer.viewer.brain_view import BrainView
from trainer.viewer.floor import Floor
from trainer.viewer.goal_marks import heightmap_m
from trainer.viewer.land import Land
from trainer.viewer.meddling import KNOCK_DOWN
from trainer.viewer.playground import Playground


@pytest.fixture(autouse=True)
def one_thread():
    with one_torch_thread():
        yield


@functools.cache
def brain(name):
    return BrainFile(EXPORTS / name / "brain.onnx")


def playing(
    name,
):
    file = brain(name)
    return Playground(file.skill, lambda w: file(w.inputs, w.memory), 1, 0)


def play_until(playground, is_so, seconds):
    give_up_s = playground.seconds + seconds
    while not is_so():
        assert playground.seconds < give_up_s
        playground.step()


def tops_m(course, points_m):
    """The highest block's top under each point, from the blocks alone. -inf where there is none."""
    centre_m, half_m, rotation = course.arrays()
    normal = quat.rotate(rotation, np.array([0.0, 0.0, 1.0]))
    arms_m = points_m[:, None] - centre_m
    rise_m = (half_m[:, 2] - (arms_m * normal).sum(axis=2)) / normal[:, 2]
    inside_m = quat.rotate(quat.inverse(rotation), arms_m + rise_m[..., None] * [0.0, 0.0, 1.0])
    is_over = (np.abs(inside_m) <= half_m + 1e-6).all(axis=2)
    return np.where(is_over, points_m[:, 2:] + rise_m, -np.inf).max(axis=1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_floor_is_drawn_on_the_blocks_and_a_click_lands_on_them(kind):
    course = make_course(kind, 1.0, np.random.default_rng(1))
    land = Land(Terrain([course]), 3, 1.7)
    assert len(land.copies_m) == (3 if kind == "beam" else 1) and not land.origins_m[:, 0].any()

    class Server:
        """Keeps the meshes."""

        def __init__(self):
            self.scene, self.meshes = self, {}

        def add_batched_meshes_simple(self, name, vertices, *_, **__):
            self.meshes[name] = vertices.reshape(-1, 4, 3)
            return self

        def remove(self):
            pass

    floor = Floor(server := Server(), 1.7)
    floor.lay(course, land.copies_m)
    tiles_m = np.concatenate([server.meshes["/ground0"], server.meshes["/ground1"]])
    areas = np.linalg.norm(np.cross(*(tiles_m[:, [1, 3]] - tiles_m[:, :1]).swapaxes(0, 1)), axis=1)
    sizes_m = np.array([block.size_m for block in course.blocks])
    assert areas.sum() == pytest.approx(sizes_m[:, 0] @ sizes_m[:, 1].clip(max=2 * floor.reach_m))
    middles_m = tiles_m.mean(axis=1)[:: 1 + len(tiles_m) // 500]
    buried_m = tops_m(course, middles_m) - middles_m[:, 2]
    assert buried_m.min() > -1e-6 and np.median(buried_m) < 0.002

    aim_m = next(each for each in middles_m[buried_m < 0.002] if each[0] > 8.0)
    eye_m = aim_m + np.array([0.0, -3.0, 2.0])
    np.testing.assert_allclose(land.hit(eye_m, quat.unit(aim_m - eye_m), 50.0), aim_m, atol=0.04)
    assert land.hit(eye_m, quat.unit(np.array([0.0, 1.0, 0.1])), 50.0) is None


def test_ghost_contacts_and_heightmap_keep_to_a_course_and_a_crossed_one_is_changed(monkeypatch):
    monkeypatch.setattr(crossing, "COURSE_LENGTH_M", 4.5)
    runner = playing("terrain_stairs")
    course, highest_m = runner.land.course, 0.0
    while runner.bodies[0, 0, 0] < crossing.COURSE_LENGTH_M:
        play(runner, 0.1)
        assert not runner.falls
        contacts_m = runner.contacts_m(runner.frame.bodies)
        points_m, is_hole = heightmap_m(runner)
        # Right at an edge, the look-up's centimetre may fall on either side.
        for marks_m in (contacts_m, points_m[~is_hole]):
            around_m = [tops_m(course, marks_m + np.array([x, 0, 0])) for x in (-0.01, 0.0, 0.01)]
            assert (np.abs(around_m - marks_m[:, 2]).min(axis=0) < 1e-3).all()
        highest_m = max(highest_m, np.abs(contacts_m[:, 2]).max(initial=0.0))
        assert abs(runner.frame.ghost[0, 2] - runner.bodies[0, 0, 2]) < 0.15
    assert highest_m > 0.15
    play_until(runner, lambda: runner.land.course != course, 1.1)
    assert telling.record(runner)[1:] == ["0 falls", "1 crossed"]
    assert np.abs(runner.earlier.bodies[0, 0, :2]).max() < 1e-6

    stick = runner.goals.declared[0]
    runner.goals.hold(stick, np.zeros(3))
    runner.step()
    runner.hand_back_goals()
    assert runner.goal(stick.name).tolist() == [1.0, 0.0, 0.0]


def test_a_hero_waits_for_its_player_takes_one_press_and_is_left_to_get_up():
    hero = playing("hero")
    hero.world.task.state["press_in_s"][:] = hero.world.task.state["change_in_s"][:] = 0.0
    play(hero, 0.3)
    assert telling.doing(hero) == "Standing" and np.abs(hero.bodies[0, 0, :2]).max() < 0.15

    hero.goals.hold(hero.goals.of_kind("button")[1], 1.0)
    hero.goal("strike")  # a frame is drawn before the next step
    play_until(hero, lambda: telling.doing(hero) == "Strike", 0.5)
    assert hero.goal("strike") == 0.0

    hero.meddling.shove(0, 0, np.zeros(3), ALONG_Y, KNOCK_DOWN)
    play_until(hero, lambda: telling.doing(hero) == "Knocked down", 3.0)
    play_until(hero, lambda: telling.doing(hero).startswith("Get up"), 2.0)
    play(hero, 1.2)  # by when any other would have started again
    assert hero.falls == 1 and hero.bodies[0, 0, 1] > 0.4


def test_the_stick_goes_by_the_camera_and_space_jumps(show):
    hero = playing("hero")
    _, link = show(lambda server: BrainView(server, "hero", hero, None), 0.04, frames_hz=30)

    def stick_is(*way):
        return lambda: np.allclose(hero.goals.values["direction"], way, atol=1e-6)

    with Watcher(link) as tab:
        assert not tab.control("Automatic")["value"]
        tab.hold("Space")
        tab.hold()
        wait_until(lambda: "Jump</div>" in tab.html())
        tab.hold("KeyP")
        tab.control("Play")
        tab.orbit()
        tab.hold("KeyA")
        wait_until(stick_is(0.0, 1.0, 0.0))
        tab.orbit(wxyz=[0.5**0.5, -(0.5**0.5), 0.0, 0.0])  # now looking along +Y
        wait_until(stick_is(-1.0, 0.0, 0.0))
        tab.hold("KeyW", "ShiftLeft")
        wait_until(stick_is(0.0, 0.5, 0.0))
        tab.hold()
        wait_until(stick_is(0.0, 0.0, 0.0))
        tab.set("Press", "Strike")
        wait_until(lambda: hero.goals.values["strike"] == 1.0)


def test_a_thrower_keeps_its_own_ball_when_one_is_thrown_at_it():
    thrower = playing("throw")
    ball = thrower.skill.perception.steering.ball
    thrower.meddling.throw(thrower.world.engine, thrower.bodies, ALONG_Y)
    play(thrower, 0.1)
    hand = thrower.bodies[0, thrower.skill.kinematics.names.index(ball.hand)]
    in_hand_m = hand[:3] + quat.rotate(hand[3:7], np.array(ball.offset_m))
    np.testing.assert_allclose(thrower.frame.props[0, 0, :3], in_hand_m, atol=1e-4)
    assert thrower.world.props[0, 1, 8] > 3.0


def test_a_sphere_is_moved_in_height_and_shows_a_hit(show):
    striker = playing("strike")
    view, link = show(lambda server: BrainView(server, "strike", striker, None))
    hits = view.stage.server.scene.get_handle_by_name("/hits")
    height_m = round(float(np.mean(striker.aiming.spans.height_m)), 2)
    with Watcher(link) as tab:
        tab.set("Height", height_m)
        wait_until(lambda: "goal" in striker.goals.values)
        goal_m = striker.goals.values["goal"]
        wait_until(lambda: np.allclose(hits.batched_positions[0, 2], height_m))
        wait_until(lambda: striker.successes)
        tab.set("Input", json.dumps([0, "click", 1.0, 0.5]))
        wait_until(lambda: "Out of reach" in tab.html())
        assert striker.goals.values["goal"][2] == pytest.approx(goal_m[2])


def test_a_selectors_choice_waits_for_the_skill_under_way(show):
    stand = skill(motion="stand").table.motions[0]
    frames = {key: getattr(stand, key)[[0] * 10] for key in ("root_pos", "root_quat", "joint_pos")}
    brief = [dataclasses.replace(stand, name=name, loops=False, **frames) for name in "ab"]
    settings = skill().settings.model_copy(update={"task": "select"})
    selector = Playground(
        dataclasses.replace(with_motions(*brief), settings=settings), follow, 1, 0
    )
    first = telling.doing(selector)
    key, other = ("Digit2", "B") if first == "A" else ("Digit1", "A")
    selector.step()
    view, _ = show(lambda server: BrainView(server, "selector", selector, None))
    view._keys({key}, set(), ALONG_Y)
    assert telling.doing(selector) == first and selector.world.seen.phase[0] > 0.0
    play_until(selector, lambda: telling.doing(selector) == other, 0.5)
    assert selector.world.memory[0, 1:3].any()  # which a new start would have wiped
