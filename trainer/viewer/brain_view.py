"""The view of a brain at play: its panel, what the mouse and keys do, and its clock."""

import math
import time

import numpy as np
import viser

from animation.characters.skin import Skin
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.tasks.crossing import Cross
from trainer.viewer import page, playback, telling
from trainer.viewer.goal_controls import GoalControls
from trainer.viewer.meddling import KNOCK_DOWN
from trainer.viewer.picking import pick
from trainer.viewer.playback import Playback
from trainer.viewer.playground import Playground
from trainer.viewer.scenery import GHOST_PLACES, Scenery
from trainer.viewer.stage import DOWN_THE_PITCH, FROM_BEHIND, Stage
from trainer.viewer.user_input import Ray, UserInput, looking

_CROWDS = (1, 5, 20, 50, 100)
_SHOVE, _THROW, _KNOCK_DOWN = "Shove", "Throw a ball", "Knock down"
_DISTURBING_KEYS = {"KeyF": _SHOVE, "KeyB": _THROW, "KeyK": _KNOCK_DOWN}
_BALL_BACK, _PASS = "Ball back", "Pass to it"
_RESET_KEY, _COURSE_KEY = "KeyR", "KeyC"
_SHARE_OF_AIM, _COURSE_AHEAD_SIZES = 0.4, 0.45
# The camera goes by the mean height along here, so that a wall is no jolt.
_CAMERA_LEVEL_SIZES = np.linspace(-0.5, 0.5, 21)[:, None] * [1.0, 0.0, 0.0]
# Straight from the camera, a ball would hide what it hits.
_ASLANT = quat.from_yaw(math.radians(45.0))
# The room that a thrown ball needs, a game's goal, and a hoop.
_THROWING_M, _GAME_M, _COURT_M = 2.0, 3.5, 5.0
_KICK_AHEAD_SIZES = 1.8
_MOST_LEAN_M, _LEANING_S = 3.0, 0.6
_STATUS_PERIOD_S = 0.5
_LONGEST_CATCH_UP_S = 0.05


class BrainView:
    def __init__(
        self, server: viser.ViserServer, title: str, playground: Playground, skin: Skin | None
    ) -> None:
        self.playground = playground
        # From ahead, a backboard would hide the rim.
        to_camera = FROM_BEHIND if playground.hoop is not None else None
        if playground.kick:  # only from behind does a flight show its bend
            to_camera = DOWN_THE_PITCH
        self.stage = Stage(server, title, playground.figure, to_camera)
        self._scenery = Scenery(self.stage, playground, skin)
        self._owed_s, self._shown, self._grabbed_at_m = 0.0, playground.frame, 0.0
        self._mouse_m: Array | None = None  # in the scene, while it drags
        self._status_at, self._status_seconds = time.monotonic(), 0.0
        self._doing, self._lean_m = "", np.zeros(3)
        self._ball_keys = {"KeyG": _BALL_BACK} if playground.ball else {}
        if playground.tour and playground.tour.catches:
            self._ball_keys["KeyT"] = _PASS
        self._add_panel()
        self._frame_the_crowd()

        codes = [*playback.KEYS, *_DISTURBING_KEYS, *self._ball_keys, _RESET_KEY, _COURSE_KEY]
        self._input = UserInput(
            self.stage, codes + self._goal_controls.codes, self._keys, self._mouse
        )

    def draw(self, elapsed_s: float) -> None:
        """Steps as far as the clock asks, and shows the moment between the last two steps."""
        playground = self.playground
        self._input.repeat_held_keys()
        self._goal_controls.advance(elapsed_s)
        if (pull := playground.meddling.pull) and self._mouse_m is not None:
            # Even a mouse that is still moves with the camera.
            place_m = self.stage.focus_m - playground.origins_m[pull.character]
            pull.towards_m = place_m + self._mouse_m
        self._owed_s += elapsed_s * self._playback.rate
        give_up_at = time.monotonic() + _LONGEST_CATCH_UP_S
        while self._owed_s > playground.step_s:
            playground.step()
            self._owed_s -= playground.step_s
            if time.monotonic() > give_up_at:  # too slow a computer gets slow motion
                self._owed_s = min(self._owed_s, playground.step_s)
        share = self._owed_s / playground.step_s
        frame = self._shown = playground.earlier.towards(playground.frame, share)
        self._scenery.lay_the_land()
        middle_m = frame.bodies[0, :, :3].mean(axis=0)
        ground_m = playground.land.levels_m(middle_m + self.stage.size_m * _CAMERA_LEVEL_SIZES)
        ahead_m = self._lean_to_the_goal(middle_m, elapsed_s) + np.array([self._ahead_m, 0.0, 0.0])
        self.stage.follow(middle_m + ahead_m, elapsed_s, ground_m.mean())
        self._scenery.show(frame, self._ghost.value, self._contacts.value, self._heightmap.value)
        self._show_status()

    def _lean_to_the_goal(self, middle_m: Array, elapsed_s: float) -> Array:
        """[3]: in a ball game, the camera looks between the character and its goal."""
        playground = self.playground
        if playground.ball and not playground.tour:
            for goal in playground.goals.of_kind("position"):
                lean_m = _SHARE_OF_AIM * (playground.goal(goal.name) - middle_m)
                lean_m /= max(float(np.linalg.norm(lean_m)) / _MOST_LEAN_M, 1.0)
                self._lean_m = lean_m + (self._lean_m - lean_m) * math.exp(-elapsed_s / _LEANING_S)
        return self._lean_m

    @property
    def _ahead_m(self) -> float:
        """The camera looks between a character and what it aims at, or is about to cross."""
        if aiming := self.playground.aiming:
            return _SHARE_OF_AIM * aiming.spans.distance_m[1]
        if self.playground.kick:
            return _KICK_AHEAD_SIZES * self.stage.size_m
        crosses = isinstance(self.playground.world.task, Cross)
        return _COURSE_AHEAD_SIZES * self.stage.size_m * crosses

    def _add_panel(self) -> None:
        gui, later, meddling = self.stage.server.gui, self.stage.later, self.playground.meddling
        self._status = gui.add_html(page.paragraph("Starting"))
        self._playback = Playback(self.stage, self._step)
        buttons = gui.add_button_group("Time", ["Step", "Reset"])
        buttons.on_click(self.stage.later_with_value(self._press_time_button))
        if self.playground.land.course:
            gui.add_button("New course").on_click(later(lambda _: self.playground.change_course()))
        if self._ball_keys:
            buttons = gui.add_button_group("Ball", list(self._ball_keys.values()))
            buttons.on_click(self.stage.later_with_value(self._press_ball_button))
        self._goal_controls = GoalControls(self.stage, self.playground)
        with gui.add_folder("Disturb"):
            step_n = 10.0 ** math.floor(math.log10(meddling.weight_n / 30.0))
            meddling.shove_n = step_n * round(meddling.shove_n / step_n)
            most_n = step_n * round(2.0 * meddling.weight_n / step_n)
            strength = gui.add_slider("Shove, N", 0.0, most_n, step_n, meddling.shove_n, marks=())
            strength.on_update(later(lambda _: setattr(meddling, "shove_n", strength.value)))
            acts = gui.add_button_group("Now", [_SHOVE, _THROW])
            acts.on_click(later(lambda event: self._disturb(acts.value, looking(event.client))))
            if self.playground.gets_up:
                knock = later(lambda event: self._disturb(_KNOCK_DOWN, looking(event.client)))
                gui.add_button(_KNOCK_DOWN).on_click(knock)
        with gui.add_folder("Show"):
            counts = [str(count) for count in sorted({*_CROWDS, self.playground.count})]
            crowd = gui.add_dropdown("Characters", counts, initial_value=str(self.playground.count))
            crowd.on_update(later(lambda _: self._reset(int(crowd.value))))
            hint = "A ghost of the motion that the brain is following."
            place = "Hidden" if self.playground.kick else "Beside"  # where it would hide the flight
            self._ghost = gui.add_dropdown(
                "Reference", GHOST_PLACES, initial_value=place, hint=hint
            )
            self._contacts = gui.add_checkbox("Contacts", True)
            self._heightmap = gui.add_checkbox(
                "Heightmap",
                False,
                hint="The points of the ground that the brain is told. Red ones are holes.",
                visible=self.playground.world.perception.heightmap is not None,
            )
            self._scenery.cast.add_switch()
            if self._scenery.capture:
                self._scenery.capture.add_switch()
        with gui.add_folder("Mouse and keys"):
            gui.add_html(page.table(self._help()))

    def _help(self) -> list[tuple[str, str]]:
        playground, clock = self.playground, playback.KEY_HELP
        if "Space" in self._goal_controls.codes:
            clock = [(keys.removeprefix("Space, "), act) for keys, act in clock]
        return [
            *self._goal_controls.help,
            *((key.removeprefix("Key"), label) for key, label in self._ball_keys.items()),
            ("Click a limb, or F", _SHOVE),
            ("Drag a limb", "Pull"),
            ("B", _THROW),
            *[("K", _KNOCK_DOWN)] * playground.gets_up,
            *clock,
            ("R", "Reset"),
            *[("C", "New course")] * bool(playground.land.course),
            ("Drag, scroll", "Orbit, zoom"),
        ]

    def _show_status(self) -> None:
        playground, elapsed_s = self.playground, time.monotonic() - self._status_at
        doing = telling.doing(playground)
        if elapsed_s < _STATUS_PERIOD_S and doing == self._doing:
            return
        facts, self._doing = telling.record(playground), doing
        pace = (playground.seconds - self._status_seconds + playground.step_s) / elapsed_s
        if (
            pace < 0.8 * self._playback.rate
            and _STATUS_PERIOD_S <= elapsed_s < 4.0 * _STATUS_PERIOD_S
        ):
            facts.append(f"slowed to {pace:.0%}")
        headline = page.paragraph(doing, "font-size:1em;padding-bottom:.1em") if doing else ""
        self._status.content = headline + page.paragraph(" · ".join(facts), "opacity:.65")
        self._status_at, self._status_seconds = time.monotonic(), playground.seconds

    def _step(self) -> None:
        self.playground.step()
        self._owed_s = self.playground.step_s

    def _press_time_button(self, label: str) -> None:
        self._playback.step() if label == "Step" else self._reset(self.playground.count)

    def _press_ball_button(self, label: str) -> None:
        tour = self.playground.tour
        if tour and label == _PASS:
            self.playground.serve(tour.catches[0])
        else:
            self.playground.restart()

    def _reset(self, count: int) -> None:
        is_new_crowd = count != self.playground.count
        self.playground.reset(count)
        self._shown = self.playground.frame
        if is_new_crowd:
            self._frame_the_crowd()

    def _frame_the_crowd(self) -> None:
        reach_m = float(np.linalg.norm(self.playground.origins_m[-1]))
        room_m = self.stage.size_m * bool(self.playground.land.course)
        if self.playground.hoop is not None:
            room_m = _COURT_M
        elif self.playground.ball and not self.playground.tour:
            room_m = _GAME_M
        elif self.playground.ball and self.playground.skill.table.moves:
            room_m = _THROWING_M
        self.stage.frame(reach_m + max(self._ahead_m, room_m))

    def _keys(self, pressed: set[str], held: set[str], ahead: Array) -> None:
        self._playback.press(pressed.difference(self._goal_controls.codes))
        self._goal_controls.keys(pressed, held, ahead)
        if _RESET_KEY in pressed:
            self._reset(self.playground.count)
        if _COURSE_KEY in pressed and self.playground.land.course:
            self.playground.change_course()
        for key in pressed.intersection(self._ball_keys):
            self._press_ball_button(self._ball_keys[key])
        for key in pressed.intersection(_DISTURBING_KEYS):
            self._disturb(_DISTURBING_KEYS[key], ahead)

    def _disturb(self, act: str, ahead: Array) -> None:
        playground, way = self.playground, quat.rotate(_ASLANT, ahead)
        if act == _THROW:
            ground_m = float(playground.land.levels_m(playground.bodies[0, 0, :3]))
            playground.meddling.throw(playground.world.engine, playground.bodies, way, ground_m)
        else:
            weights = KNOCK_DOWN if act == _KNOCK_DOWN else None
            playground.meddling.shove(0, 0, np.zeros(3), way, weights)

    def _mouse(self, kind: str, ray: Ray) -> bool:
        playground, meddling = self.playground, self.playground.meddling
        if kind == "drag":
            self._mouse_m = ray.origin_m + self._grabbed_at_m * ray.direction
            return True
        if kind != "hover":
            meddling.pull = self._mouse_m = None
        origin_m = self.stage.focus_m + ray.origin_m
        limb = pick(playground.figure, self._shown.bodies, origin_m, ray.direction)
        if limb and kind == "click":
            meddling.shove(limb.character, limb.body, limb.arm_m, ray.direction * [1, 1, 0])
        elif limb and kind == "grab":
            meddling.grab(limb.character, limb.body, limb.arm_m)
            self._grabbed_at_m = limb.distance_m
        elif kind == "click":
            self._goal_controls.click(origin_m, ray.direction)
        return limb is not None
