"""A brain at play, without end: the world of scoring, with a user's goals and meddling."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from animation.drawing.figure import Figure
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.engine import GROUND_FRICTION, Prop
from trainer.evaluation.ball_play import throws_at_its_goal
from trainer.evaluation.episodes import Controller
from trainer.tasks.aiming import Aiming
from trainer.tasks.ball_steering import Repertoire
from trainer.tasks.crossing import Cross
from trainer.tasks.hero_moves import GET_UP_FRONT
from trainer.tasks.hero_steering import MOVE, HeroSteering
from trainer.tasks.selecting import Composite, Select
from trainer.tasks.skill import TASKS, Skill
from trainer.tasks.stage import build_stage, props_of
from trainer.tasks.world import World
from trainer.viewer.ball_tour import BallTour
from trainer.viewer.ball_watch import BallWatch
from trainer.viewer.ghost import Ghost
from trainer.viewer.held_goals import HeldGoals
from trainer.viewer.kick_watch import KickWatch
from trainer.viewer.land import Land
from trainer.viewer.meddling import Meddling

_LYING_S, _HOLDING_S = 1.5, 1.0
_LIMP_GAIN = 0.02
# In sizes of the character.
_TOUCHING, _LOST_BELOW, _LONGEST_PROP_STEP = 0.006, 1.0, 0.6


@dataclass(frozen=True)
class Frame:
    """One moment, with every character at its own place. A pose is a position and a rotation."""

    bodies: Array  # [N, B, 7]
    props: Array  # [N, P, 7]
    ghost: Array  # [B, 7], the first character's reference; and a last row for any free ball

    def towards(self, later: "Frame", share: float) -> "Frame":
        def blend(a: Array, b: Array) -> Array:
            sign = np.copysign(1.0, (a[..., 3:] * b[..., 3:]).sum(axis=-1, keepdims=True))
            rotation = quat.unit((1.0 - share) * a[..., 3:] + share * sign * b[..., 3:])
            return np.concatenate([a[..., :3] + share * (b - a)[..., :3], rotation], axis=-1)

        return Frame(*map(blend, vars(self).values(), vars(later).values()))


class Playground:
    """Each character has a world of its own, and stands at its `origins_m` in the picture.

    `props` are what each world holds beyond the skill's own. The view draws whatever is given here.
    A brain with buttons starts in the user's hands, unless it is to be `automatic`.
    """

    def __init__(
        self,
        skill: Skill,
        controller: Controller,
        count: int,
        seed: int,
        props: tuple[Prop, ...] = (),
        automatic: bool = False,
    ) -> None:
        self.skill, self._controller, self._seed = skill, controller, seed
        steering, own_props = skill.perception.steering, props_of(skill)
        self.aiming = steering if isinstance(steering, Aiming) else None
        self.gets_up = isinstance(steering, HeroSteering)
        self.chains_skills = issubclass(TASKS[skill.settings.task], Select | Composite)
        self.throws_at_goal = throws_at_its_goal(skill)
        self.hoop = next((index for index, prop in enumerate(own_props) if prop.hoop), None)
        self.figure = Figure(skill.character)
        self.step_s = 1.0 / skill.settings.control_hz
        self.goals = HeldGoals(steering.goals)
        # With a hoop, the direction is the way that it faces.
        self.sticks = self.goals.of_kind("direction")[: self.hoop is None]
        self._starts_held = bool(self.goals.of_kind("button")) and not automatic
        self.meddling = Meddling(skill.kinematics, self.figure.size_m, len(own_props))
        self._more_props = self.meddling.balls + props
        self.props = own_props + self._more_props
        self.seconds, self.falls, self.attempts, self.successes = 0.0, 0, 0, 0
        self.lost_balls = 0
        self.reset(count)

    def reset(self, count: int) -> None:
        """Back to the seed's own start, course and goals, with `count` characters."""
        self.goals.values.clear()
        if self._starts_held:
            self.goals.hold_the_rest()
        self._build(count, self._seed)

    def change_course(self) -> None:
        """Every character starts again on it, with the goals that are held."""
        self._build(self.count, self._course_seed + 1)

    @property
    def origins_m(self) -> Array:
        return self.land.origins_m

    @property
    def count(self) -> int:
        return len(self.origins_m)

    @property
    def _holds_a_choice(self) -> bool:
        return any(goal.name in self.goals.values for goal in self.goals.of_kind("choice"))

    @torch.inference_mode()
    def restart(self) -> None:
        """Every character, with the goals that are held."""
        self._start(np.arange(self.count))
        self._look()
        self.earlier = self.frame

    @torch.inference_mode()
    def serve(self, index: int) -> None:
        """Asks for one of the tour's `served` skills, with its ball. The busy start again."""
        assert self.tour and self.ball
        self.goals.hold(self.goals.of_kind("choice")[0], index)
        self._write_goals()
        is_free = (self.world.seen.phase >= 1.0).numpy() & np.isinf(self._restart_in_s)
        if len(rows := np.flatnonzero(is_free)):
            self.tour.serve(self.world, torch.from_numpy(rows))
            self.ball.start(rows)
        if len(rows := np.flatnonzero(~is_free)):
            self._start(rows)
        self._look()
        self.earlier = self.frame

    @torch.inference_mode()
    def step(self) -> None:
        world = self.world
        results = world.task.advance(world.seen, world.fell, self._seconds_left(), world.dice)
        self._count_attempts(results.numpy())
        self.meddling.act(world.engine, self.bodies)
        world.step(*self._controller(world))
        self.seconds += self.step_s
        self._restart_in_s -= self.step_s
        due = np.flatnonzero(self._restart_in_s <= 0.0)
        if 0 in due and self._has_crossed[0]:
            self.change_course()
            return
        if len(due):
            if self.tour:
                self.tour.move_on(due)
            if self.kick:
                self.kick.move_on(due)
            self._start(due)
        earlier = self.frame
        self._look()
        self.earlier = self._without_jumps(earlier, due)
        self._note_ends()

    def goal(self, name: str) -> Array:
        """The first character's, whoever set it."""
        goals = self.world.task.state["goals"]
        self.goals.write_into(goals)
        return goals[self.goals.rows[name], 0].double().numpy()

    def hand_back_goals(self) -> None:
        """A task may set its stick only once, as a character starts."""
        self.goals.values.clear()
        if self.goals.of_kind("direction"):
            self.world.task.state["goals"][:] = self._first_goals

    def contacts_m(self, bodies: Array) -> Array:
        """[C, 3]: where the poses `bodies` [N, B, 7] touch the ground, by the physics' word."""
        kinematics = self.skill.kinematics
        hulls = bodies[:, kinematics.hull_body]  # all at once, which suits a single frame
        points = hulls[..., :3] + quat.rotate(hulls[..., 3:], kinematics.hull_centres_m)
        ground_m = self.land.heights_m(points - self.origins_m[:, None])
        is_low = (
            points[..., 2] - kinematics.hull_radii_m < ground_m + _TOUCHING * self.figure.size_m
        )
        touching = self.world.on_ground.T.numpy()[:, kinematics.hull_body]
        points[..., 2] = ground_m
        return points[is_low & touching]

    @torch.inference_mode(False)  # even within a step, since goals are also set between steps
    def _build(self, count: int, seed: int) -> None:
        engine = build_stage(
            self.skill, "mujoco", count, seed, True, *self._more_props, one_course=True
        )
        self.world = World(self.skill, engine, seed, push_newtons=0.0, scoring=True)
        self.land, self._course_seed = Land(engine.terrain, count, self.figure.size_m), seed
        self.is_down, self._has_crossed = np.zeros(count, bool), np.zeros(count, bool)
        self._restart_in_s = np.full(count, np.inf)
        self.ball = BallWatch(count, self.step_s) if self.skill.settings.handled_ball else None
        self.kick = KickWatch(count) if self.skill.settings.kicks else None
        steering, self.tour = self.skill.perception.steering, None
        if isinstance(steering, Repertoire) and self.throws_at_goal:
            self.tour = BallTour(steering, count, self.step_s)
        self._first_goals = self.world.task.state["goals"].clone()
        self.meddling.clear()
        self.restart()

    def _start(self, rows: np.ndarray) -> None:
        world, ids = self.world, torch.from_numpy(rows)
        self._set_gain(ids, 1.0)
        world.start(ids, anywhere=False)
        self._first_goals[:, ids] = world.task.state["goals"][:, ids]
        if self.tour or self.kick or self._holds_a_choice:
            # The task has started them in the motion of its own choice.
            self._write_goals()
            world.look()
            tour = self.tour
            command = tour.first_command(world, ids) if tour else world.seen.command[:, ids]
            world.start(ids, anywhere=False, command=command)
        self.is_down[rows], self._restart_in_s[rows] = False, np.inf
        self._has_crossed[rows] = False
        if self.ball:
            self.ball.start(rows)
        if self.kick:
            self.kick.start(rows)
        self.meddling.forget(rows.tolist())
        if 0 in rows:
            self._ghost = Ghost()

    def _seconds_left(self) -> Tensor:
        """Only a ball game that is left to itself runs out of time."""
        if not self.ball or self.tour or self.goals.values:
            return torch.tensor(torch.inf)
        return torch.from_numpy(self.skill.settings.episode_seconds - self.ball.played_s).float()

    def _write_goals(self) -> None:
        goals = self.world.task.state["goals"]
        if self.tour:
            self.tour.write_into(goals)
        if self.kick:
            self.kick.write_into(goals)
        if self.hoop is not None:
            self._turn_the_hoop()
        self.goals.write_into(goals)
        if self.hoop is not None:
            self.world.task.before_step(self.world)  # which stands it where its goals say

    def _look(self) -> None:
        world = self.world
        self._write_goals()
        world.look()
        self.goals.release_buttons()
        assert world.props is not None
        split = world.perception.input_layout["bodies"]
        self.bodies = world.inputs[:, :split].double().numpy().reshape(self.count, -1, 13)
        self.bodies[..., 2] += world.floor_m.numpy()[:, None]
        places_m = np.pad(self.origins_m, [(0, 0), (0, 4)])[:, None]
        props = world.props[..., :7].double().numpy()
        ghost = self._ghost.advance(world)
        self.frame = Frame(self.bodies[..., :7] + places_m, props + places_m, ghost)

    def _turn_the_hoop(self) -> None:
        """One that the user has placed faces where the character starts, as the task's own do."""
        (place,), (facing,) = map(self.goals.of_kind, ("position", "direction"))
        if (place_m := self.goals.values.get(place.name)) is not None:
            self.goals.values[facing.name] = quat.unit(place_m * [-1.0, -1.0, 0.0])

    def _without_jumps(self, earlier: Frame, started: np.ndarray) -> Frame:
        """What was put somewhere new must not be seen flying there."""
        now = self.frame
        earlier.bodies[started] = now.bodies[started]
        steps_m = np.linalg.norm((now.props - earlier.props)[..., :3], axis=-1)
        moved = steps_m > _LONGEST_PROP_STEP * self.figure.size_m
        earlier.props[moved] = now.props[moved]
        return replace(earlier, ghost=now.ghost) if 0 in started else earlier

    def _count_attempts(self, results: Array) -> None:
        """Not of those that are about to start again, whom a task goes on judging."""
        if not (self.ball or self.kick):  # a ball game gives one verdict, which may be on the fall
            results = results[np.isinf(self._restart_in_s)]
        self.attempts += int(np.count_nonzero(results))
        self.successes += int((results > 0.0).sum())

    def _note_ends(self) -> None:
        world, left_s = self.world, self._restart_in_s
        left_s[world.blew_up.numpy()] = 0.0
        if self.gets_up:
            is_down = (world.seen.command[MOVE] >= GET_UP_FRONT).numpy()
            self.falls += int((is_down & ~self.is_down).sum())
            self.is_down, roots_m = is_down, self.bodies[:, 0, :3]
            lowest_m = self.land.levels_m(roots_m) - _LOST_BELOW * self.figure.size_m
            left_s[roots_m[:, 2] < lowest_m] = 0.0
            return
        fell = world.fell.numpy() & ~self.is_down
        if fell.any():
            self.falls += int(fell.sum())
            self.is_down |= fell
            left_s[fell] = np.where(world.blew_up.numpy()[fell], 0.0, _LYING_S)
            self._set_gain(torch.from_numpy(np.flatnonzero(fell)), _LIMP_GAIN)
        ended = world.clip_ended.numpy() & ~self.is_down
        if isinstance(world.task, Cross):
            crossed = ended & ~self._has_crossed
            self.successes += int(crossed.sum())
            self._has_crossed |= crossed
            left_s[crossed] = _HOLDING_S
        elif self.kick:
            left_s[self.kick.is_over(world) & np.isinf(left_s)] = 0.0
        elif self.ball:
            over = self.ball.is_over(world, self._holds_a_choice) & np.isinf(left_s)
            self.lost_balls += int((over & self.ball.is_lost).sum())
            if self.tour and not self._holds_a_choice:
                over |= self.tour.advance() & np.isinf(left_s)
            if not self.tour and not self.goals.values:  # with a user's goals, it plays on
                left_s[ended & np.isinf(left_s)] = _HOLDING_S
            left_s[over] = 0.0
        elif not self.chains_skills:
            left_s[(world.seen.phase >= 1.0).numpy() & np.isinf(left_s)] = _HOLDING_S
            left_s[ended] = 0.0

    def _set_gain(self, ids: Tensor, gain: float) -> None:
        ones = torch.ones(len(ids))
        self.world.engine.vary(ids, gain * ones, GROUND_FRICTION * ones)
