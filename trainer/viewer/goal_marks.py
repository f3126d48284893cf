"""Draws what a brain is told: places to go, spheres to hit, the stick, and the heightmap."""

import numpy as np
import torch

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.brain.handling import LOWEST_TARGET_M
from trainer.evaluation.ball_play import circle_goals
from trainer.tasks.aiming import HIT_WITHIN_M, Aimed
from trainer.tasks.stick import DEAD_ZONE
from trainer.viewer.meshes import BALL, CUBE, Mesh, joined, lathe
from trainer.viewer.playground import Frame, Playground
from trainer.viewer.stage import Stage

_GOAL_RGB, _HIT_RGB = (255, 190, 20), (40, 200, 120)
_GROUND_RGB, _HOLE_RGB = (44, 118, 214), (226, 64, 72)
_PIN = [(0, 0.02), (0.045, 0.19), (0.05, 0.215), (0.043, 0.245), (0.025, 0.263), (0, 0.27)]
_RING = lathe([(0.2, 0), (0.195, 0.008), (0.17, 0.008), (0.165, 0)], sides=48)
_DASHES, _DASH_M = 64, np.array([0.025, 0.03, 0.003])  # half sizes, for a radius of 1 m
_STALK = lathe([(0.003, 0), (0.003, 1)], sides=8)
_CHEVRON = Mesh(
    np.array([[0.1, 0, 0.006], [-0.05, 0.08, 0.006], [-0.01, 0, 0.006], [-0.05, -0.08, 0.006]]),
    np.array([[0, 1, 2], [0, 2, 3]]),
)
_CHEVRON_AHEAD = 0.4  # in sizes of the character
_NO_POINTS = np.zeros((0, 3)), np.zeros(0, bool)


class GoalMarks:
    def __init__(self, stage: Stage, playground: Playground) -> None:
        self._stage, self._playground, size_m = stage, playground, stage.size_m
        self._pins = stage.marks("/goals", joined(lathe(_PIN), _RING), size_m, _GOAL_RGB)
        self._sticks = stage.marks("/sticks", _CHEVRON, size_m, _GOAL_RGB)
        self._targets = stage.marks("/targets", BALL, HIT_WITHIN_M, _GOAL_RGB, opacity=0.55)
        self._hits = stage.marks("/hits", BALL, HIT_WITHIN_M, _HIT_RGB, opacity=0.7)
        self._stalks = stage.marks("/stalks", _STALK, 1.0, _GOAL_RGB)
        self._rings = stage.marks("/rings", _RING, 0.6, _GOAL_RGB)
        self._dashes = stage.marks("/circle", CUBE, 1.0, _GOAL_RGB)
        self._ground = stage.marks("/heightmap", BALL, 0.011 * size_m, _GROUND_RGB)
        self._holes = stage.marks("/holes", BALL, 0.007 * size_m, _HOLE_RGB)

    def show(self, frame: Frame, with_heightmap: bool) -> None:
        playground, staged = self._playground, self._stage.staged
        if isinstance(task := playground.world.task, Aimed):
            self._show_targets(task.hit.numpy(), slice(3))
        elif playground.throws_at_goal:
            target = playground.goals.rows[playground.goals.of_kind("position")[0].name]
            self._show_targets(np.zeros(playground.count, bool), target)
        elif playground.hoop is None and (goals := playground.goals.of_kind("position")):
            goals_m = np.array([playground.goal(goal.name) for goal in goals])
            self._pins.show(*np.split(staged(playground.land.poses_under(goals_m)), [3], axis=1))
        if circle := circle_goals(playground.skill):
            self._show_circle(*(playground.goal(goal.name) for goal in circle))
        for goal in playground.sticks:
            self._show_stick(frame.bodies[0, 0, :3], playground.goal(goal.name))
        points_m, is_hole = heightmap_m(playground) if with_heightmap else _NO_POINTS
        self._ground.show(staged(points_m[~is_hole]))
        self._holes.show(staged(points_m[is_hole]))

    def _show_targets(self, is_hit: np.ndarray, rows: slice) -> None:
        """A stalk and a ring say where each one is, which a sphere in the air does not."""
        playground, goals = self._playground, self._playground.world.task.state["goals"]
        playground.goals.write_into(goals)
        centres_m = goals[rows].T.double().numpy()
        centres_m[:, 2] += playground.world.floor_m.numpy()
        shift_m = self._stage.staged(playground.origins_m)
        if playground.throws_at_goal:
            is_set = centres_m[:, 2] > LOWEST_TARGET_M
            centres_m, shift_m, is_hit = centres_m[is_set], shift_m[is_set], is_hit[is_set]
        feet_m = playground.land.poses_under(centres_m)[:, :3]
        self._targets.show((centres_m + shift_m)[~is_hit])
        self._hits.show((centres_m + shift_m)[is_hit])
        self._rings.show(feet_m + shift_m)
        scales = np.ones_like(feet_m)
        scales[:, 2] = np.maximum((centres_m - feet_m)[:, 2] - HIT_WITHIN_M, 1e-3)
        self._stalks.show(feet_m + shift_m, scales=scales)

    def _show_circle(self, centre_m: Array, radius_m: Array) -> None:
        turns = quat.from_yaw(np.linspace(0.0, 2.0 * np.pi, _DASHES, endpoint=False))
        arms_m = quat.rotate(turns, radius_m * [1.0, 0.0, 0.0])
        places_m = self._playground.land.poses_under(centre_m + arms_m)[:, :3]
        scales = np.tile(_DASH_M * [1.0, radius_m.item(), 1.0], (_DASHES, 1))
        self._dashes.show(self._stage.staged(places_m), turns, scales)

    def _show_stick(self, root_m: Array, way: Array) -> None:
        if np.linalg.norm(way[:2]) < DEAD_ZONE:
            self._sticks.show(np.zeros((0, 3)))
            return
        under = self._playground.land.poses_under(
            root_m + _CHEVRON_AHEAD * self._stage.size_m * way
        )
        rotation = quat.multiply(under[3:], quat.from_yaw(np.arctan2(way[1], way[0])))
        self._sticks.show(self._stage.staged(under[:3]), rotation)


def heightmap_m(playground: Playground) -> tuple[Array, np.ndarray]:
    """The first character's points [K, 3], and which are holes [K]. Those lie as it fills them."""
    seen = playground.world.seen
    ground = seen.cue.ground
    assert ground is not None
    flat_m = ground.grid.points_m(seen.state.pos[0, :, :1], ground.facing[:, :1])[..., 0]
    points_m = torch.cat([flat_m, ground.filled_m[..., 0].reshape(1, -1)])
    return points_m.T.double().numpy(), ground.holes[..., 0].flatten().numpy() > 0.5
