"""A control for each goal that a brain declares."""

import functools
import math
from typing import Any

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.court import RIM_HEIGHT_M
from trainer.brain.handling import LOWEST_TARGET_M
from trainer.brain.steering import Goal
from trainer.evaluation.ball_play import circle_goals
from trainer.viewer import page
from trainer.viewer.playground import Playground
from trainer.viewer.stage import Stage
from trainer.viewer.telling import as_label

_UP, _DOWN = {"KeyW", "ArrowUp"}, {"KeyS", "ArrowDown"}
_RIGHT, _LEFT = {"KeyD", "ArrowRight"}, {"KeyA", "ArrowLeft"}
# The keys that lower and raise a number. The last two pairs are free only if nothing steers.
_PAIRS = {"Q, E": ({"KeyQ"}, {"KeyE"}), "S, W": (_DOWN, _UP), "D, A": (_RIGHT, _LEFT)}
_DIGITS = [f"Digit{digit}" for digit in range(1, 10)]
_BUTTON_KEYS = {"Space": "Space", "KeyX": "X", "KeyZ": "Z", "KeyV": "V"}
_GENTLY, _GENTLE_PUSH = {"ShiftLeft", "ShiftRight"}, 0.5
_SWEEP_S = 2.0  # for a held key to take a number across its range
_LURE_SIZES, _LEAST_LURE_M, _COASTING_S = 1.5, 2.0, 0.8
_FARTHEST_CLICK_SIZES = 30.0
_TARGET_SHARE_PER_S = 0.6  # of the farthest that it is aimed
_HIGHEST_THROW_M, _FARTHEST_THROW_M = 4.0, 6.0


class GoalControls:
    def __init__(self, stage: Stage, playground: Playground) -> None:
        self._stage, self._playground, self._goals = stage, playground, playground.goals
        # A brain that only dribbles has no use for its target.
        is_unused = playground.throws_at_goal and not playground.skill.table.moves
        self._positions = [] if is_unused else self._goals.of_kind("position")
        self._sticks = playground.sticks
        self._choices = self._goals.of_kind("choice")
        self._buttons = dict(zip(_BUTTON_KEYS, self._goals.of_kind("button"), strict=False))
        # The height of a sphere to hit gets the controls of a number.
        self._height: Goal | None = None
        self._scalars = [goal for goal in self._goals.declared if goal.kind in ("number", "choice")]
        if aiming := playground.aiming:
            low, high = aiming.spans.height_m
            description = f"In metres. It has practised from {low:g} to {high:g}."
            margin = 0.5 * (high - low)
            self._height = Goal(
                name="height",
                kind="number",
                description=description,
                low=max(low - margin, 0.0),
                high=high + margin,
            )
        elif playground.throws_at_goal and self._positions:
            description = "In metres: where a throw comes down. At 0, it is thrown as in its clip."
            self._height = Goal(
                name="height",
                kind="number",
                description=description,
                low=0.0,
                high=_HIGHEST_THROW_M,
            )
        if self._height:
            self._scalars.append(self._height)
        # These are not places that it goes to, so the keys move them and do not lure it.
        is_landmark = playground.hoop is not None or circle_goals(playground.skill) is not None
        self._moves_goal = bool(self._height) or is_landmark
        numbers = [goal for goal in self._scalars if goal.kind == "number" and _span(goal)]
        numbers.sort(key=lambda goal: goal.name != "left")  # the first gets A and D
        pairs = list(_PAIRS)[:1] if self._positions or self._sticks else list(_PAIRS)[::-1]
        self._keyed = dict(zip(pairs, numbers, strict=False))
        self._held: set[str] = set()
        self._way = np.zeros(3)
        self._controls: dict[str, Any] = {}
        if self._goals.declared:
            with stage.server.gui.add_folder("Goals"):
                self._add_controls()

    @property
    def codes(self) -> list[str]:
        """Of the keys that it answers."""
        steering = [*_UP, *_DOWN, *_RIGHT, *_LEFT, "KeyQ", "KeyE", *_DIGITS]
        return [*steering, *self._buttons, *(_GENTLY if self._sticks else ())]

    @property
    def help(self) -> list[tuple[str, str]]:
        rows = []
        if self._positions:
            name = self._positions[0].name if len(self._positions) == 1 else "position"
            rows.append(("Click the ground", f"Set the {name}"))
        if self._positions or self._sticks:
            rows.append(("W A S D", "Move the goal" if self._moves_goal else "Steer"))
        rows += [("Shift", "Half speed") for _ in self._sticks]
        rows += [(_BUTTON_KEYS[key], as_label(goal.name)) for key, goal in self._buttons.items()]
        rows += [(keys, f"Lower, raise {goal.name}") for keys, goal in self._keyed.items()]
        return rows + [("1 to 9", f"Choose the {goal.name}") for goal in self._choices[:1]]

    def click(self, origin_m: Array, direction: Array) -> None:
        """A ray, in the world."""
        farthest_m = _FARTHEST_CLICK_SIZES * self._stage.size_m
        place_m = self._playground.land.hit(origin_m, direction, farthest_m)
        if self._positions and place_m is not None:
            place_m[2] = self._value(self._height) if self._height else 0.0
            if self._playground.throws_at_goal and place_m[2] <= LOWEST_TARGET_M:
                place_m[2] = RIM_HEIGHT_M
            self._goals.hold(self._position(), place_m)

    def keys(self, pressed: set[str], held: set[str], ahead: Array) -> None:
        was_steering = self._way.any()
        right = np.array([ahead[1], -ahead[0], 0.0])
        way = ahead * _lean(held, _DOWN, _UP) + right * _lean(held, _LEFT, _RIGHT)
        self._held, self._way = held, quat.unit(way) * bool(self._positions or self._sticks)
        if was_steering and not self._way.any():
            self._let_go()
        for key in pressed.intersection(self._buttons):
            self._goals.hold(self._buttons[key], 1.0)
        for goal in self._choices[:1]:
            for index in range(len(_options(goal))):
                if pressed.intersection(_DIGITS[index : index + 1]):
                    self._choose(goal, index)

    def advance(self, elapsed_s: float) -> None:
        """Does what the held keys ask, and shows the goals as they now are."""
        if self._way.any():
            self._steer(elapsed_s)
        for keys, goal in self._keyed.items():
            if lean := _lean(self._held, *_PAIRS[keys]):
                self._set(goal, self._value(goal) + lean * _span(goal) * elapsed_s / _SWEEP_S)
        for goal in self._scalars:
            self._show(goal, self._value(goal))
        if self._goals.declared:
            self._automatic.value = not self._goals.values

    def _steer(self, elapsed_s: float) -> None:
        if self._sticks:
            push = _GENTLE_PUSH if self._held & _GENTLY else 1.0
            self._goals.hold(self._sticks[0], push * self._way)
        elif self._moves_goal:
            aiming = self._playground.aiming
            farthest_m = aiming.spans.distance_m[1] if aiming else _FARTHEST_THROW_M
            step_m = _TARGET_SHARE_PER_S * farthest_m * elapsed_s * self._way
            self._goals.hold(self._position(), self._target_m() + step_m)
        else:
            self._lure(self._way * max(_LURE_SIZES * self._stage.size_m, _LEAST_LURE_M))

    def _let_go(self) -> None:
        if self._sticks:
            self._goals.hold(self._sticks[0], np.zeros(3))
        elif not self._moves_goal:
            self._lure(
                _COASTING_S * self._playground.world.seen.state.centre_vel.T.double().numpy()
            )

    def _add_controls(self) -> None:
        gui, later = self._stage.server.gui, self._stage.later
        self._automatic: Any = gui.add_checkbox(
            "Automatic",
            not self._goals.values,
            hint="The task sets its own goals, until you set one.",
        )
        self._automatic.on_update(later(lambda _: self._switch()))
        if len(self._positions) > 1:
            names = [page.plain(goal.name) for goal in self._positions]
            self._clicked = gui.add_dropdown("A click sets", names)
        for goal in self._scalars:
            label, hint = as_label(page.plain(goal.name)), page.plain(goal.description)
            control: Any
            if goal.kind == "choice":
                control = gui.add_dropdown(label, _options(goal), hint=hint)
            elif _span(goal):
                step = 10.0 ** math.floor(math.log10(_span(goal) / 100.0))
                low, high = (round(round(end / step) * step, 9) for end in (goal.low, goal.high))  # type: ignore[operator]
                control = gui.add_slider(label, low, high, step, low, marks=(), hint=hint)
            else:
                control = gui.add_number(label, 0.0, step=0.01, hint=hint)
            self._controls[goal.name] = control
            control.on_update(self._stage.later_with_value(functools.partial(self._set, goal)))
        if buttons := {as_label(page.plain(g.name)): g for g in self._goals.of_kind("button")}:
            press = self._stage.later_with_value(
                lambda label: self._goals.hold(buttons[label], 1.0)
            )
            gui.add_button_group("Press", list(buttons)).on_click(press)
        self._afresh = None
        if self._choices and not self._playground.chains_skills:
            self._afresh = gui.add_checkbox(
                "Start afresh",
                not self._playground.ball,
                hint="Restart at each choice. Otherwise it changes as soon as it can.",
            )

    def _value(self, goal: Goal) -> float:
        return (
            self._target_m()[2] if goal is self._height else self._playground.goal(goal.name)
        ).item()

    def _target_m(self) -> Array:
        return self._playground.goal(self._position().name)

    def _set(self, goal: Goal, value: Any) -> None:
        if goal.kind == "choice":
            self._choose(goal, _options(goal).index(value))
        elif goal is self._height:
            height_m = np.clip(value, goal.low, goal.high)
            self._goals.hold(self._position(), np.append(self._target_m()[:2], height_m))
        else:
            self._goals.hold(goal, value)

    def _show(self, goal: Goal, value: float) -> None:
        control = self._controls[goal.name]
        if goal.kind == "choice":
            control.value = control.options[min(max(round(value), 0), len(control.options) - 1)]
        elif abs(control.value - value) > control.step:
            control.value = round(value, control.precision)

    def _switch(self) -> None:
        """Taken over, the goals stay as they are, but a stick and buttons are let go."""
        if self._goals.values:
            self._playground.hand_back_goals()
            return
        goals = self._playground.world.task.state["goals"].double().numpy()
        for goal in self._goals.declared:
            stays = goal.kind not in ("direction", "button")
            self._goals.hold(goal, goals[self._goals.rows[goal.name]].T * stays)

    def _choose(self, goal: Goal, index: int) -> None:
        self._goals.hold(goal, index)
        if self._afresh and self._afresh.value:
            self._playground.restart()
        elif (tour := self._playground.tour) and index in tour.served:
            self._playground.serve(index)

    def _position(self) -> Goal:
        chosen = self._clicked.options.index(self._clicked.value) if self._positions[1:] else 0
        return self._positions[chosen]

    def _lure(self, offset_m: Array) -> None:
        places_m = self._playground.bodies[:, 0, :3] + offset_m
        self._goals.hold(self._position(), places_m * [1.0, 1.0, 0.0])


def _span(goal: Goal) -> float:
    return 0.0 if goal.low is None or goal.high is None else max(0.0, goal.high - goal.low)


def _options(goal: Goal) -> list[str]:
    """Numbered as their keys are, which also keeps two of the same name apart."""
    return [f"{index}  {page.plain(name)}" for index, name in enumerate(goal.choices, start=1)]


def _lean(held: set[str], less: set[str], more: set[str]) -> int:
    return bool(held & more) - bool(held & less)
