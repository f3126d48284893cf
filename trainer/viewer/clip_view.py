"""The view of an animation: the character, and beside it the file's skeleton if there is one."""

from typing import Any

import numpy as np
import viser

from animation.authored import Authored
from animation.characters.description import Character
from animation.characters.skin import Skin
from animation.clips import Retargeted
from animation.drawing.figure import Figure
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import BALL_RGB
from animation.handling.tracking import RADIUS_M
from env_bridge.splats.scene import Scene
from trainer.viewer import page, playback
from trainer.viewer.capture import Capture
from trainer.viewer.cast import Cast
from trainer.viewer.meshes import BALL, Copies, lathe
from trainer.viewer.playback import Playback
from trainer.viewer.stage import Stage
from trainer.viewer.user_input import UserInput

_THICKEST_BONE = 0.02  # in sizes of the character
_BONE = lathe([(0, 0), (1, 0.18), (0, 1)], sides=4)
_BONE_RGB = (84, 96, 124)
_UP = np.array([0.0, 0.0, 1.0])
_STEP_KEYS = {"ArrowLeft": -1, "ArrowRight": 1}
_HELP = [*playback.KEY_HELP, ("Left, right", "Step back, forward"), ("Drag, scroll", "Orbit, zoom")]
_WARNING_STYLE = (
    "margin:0 .75em .5em;padding:.4em .6em;border-left:3px solid #f59f00;background:#f59f0018"
)


class ClipView:
    def __init__(
        self,
        server: viser.ViserServer,
        title: str,
        character: Character,
        clip: Retargeted | Authored,
        skin: Skin | None,
        place: Scene | None = None,
    ) -> None:
        figure, self._motion = Figure(character), clip.motion
        self.stage, self._kinematics = Stage(server, title, figure), figure.kinematics
        self._cast = Cast(server, figure, skin)
        self._place, self._capture = place, Capture(self.stage, place) if place else None
        self._source_m: Array | None = None
        if isinstance(clip, Retargeted):
            _, parents, source_m = clip.source_pose()
            # Kept from the character's root, so that they travel on with it from cycle to cycle.
            self._source_m = source_m - self._motion.root_pos[:, None]
            self._bone_ends = np.array([(up, at) for at, up in enumerate(parents) if up >= 0]).T
            self._bones = Copies(server, "/source", _BONE, _BONE_RGB, flat_shading=True)
        if self._motion.ball:
            self._ball = Copies(server, "/ball", BALL, BALL_RGB)
        self.time_s = 0.0
        self._add_panel(clip, skin)
        UserInput(self.stage, [*playback.KEYS, *_STEP_KEYS], self._keys)

    def draw(self, elapsed_s: float) -> None:
        motion, stage = self._motion, self.stage
        self.time_s += elapsed_s * self._playback.rate
        if not motion.loops and self.time_s > motion.seconds + 1e-9:
            self.time_s = 0.0
        root_pos, root_quat, joint_pos = (p[0] for p in motion.sample(np.array([self.time_s])))
        ground_m = float(self._place.heights_m(root_pos)) if self._place else 0.0
        root_pos = root_pos + ground_m * _UP
        cycles = np.floor(self.time_s / motion.seconds + 1e-9) * motion.loops
        frame = (self.time_s - cycles * motion.seconds) * motion.fps
        self._slider.value = round(float(frame) / motion.fps, 2)

        gap_m = stage.beside_m * (self._source_m is not None and self._beside.value)
        pose = np.hstack(self._kinematics.forward(root_pos, root_quat, joint_pos))
        stage.follow(pose[:, :3].mean(axis=0) + 0.5 * gap_m, elapsed_s, ground_m)
        if self._capture:
            self._capture.show()
        self._cast.show(stage.staged(pose)[None])
        before = min(int(frame), motion.frame_count - 2)
        turn = quat.from_yaw(cycles * motion.cycle_turn_rad)

        def now(from_root_m: Array) -> Array:
            first, second = from_root_m[before : before + 2]
            return root_pos + quat.rotate(turn, first + (frame - before) * (second - first))

        if motion.ball:
            ball_m = now((motion.ball.position_m - motion.root_pos)[:, None])
            self._ball.show(stage.staged(ball_m), scales=np.full((1, 3), RADIUS_M))
        if self._source_m is not None:
            self._show_bones(stage.staged(now(self._source_m) + gap_m))

    def _show_bones(self, joints_m: Array) -> None:
        starts_m, ends_m = joints_m[self._bone_ends]
        lengths_m = np.linalg.norm(ends_m - starts_m, axis=1).clip(min=1e-6)
        widths_m = np.minimum(0.14 * lengths_m, _THICKEST_BONE * self.stage.size_m)
        spans_m = ends_m - starts_m + 1e-9 * _UP  # two joints may share a place
        rotations = quat.between(np.broadcast_to(_UP, spans_m.shape), spans_m)
        self._bones.show(starts_m, rotations, np.stack([widths_m, widths_m, lengths_m], axis=1))

    def _add_panel(self, clip: Retargeted | Authored, skin: Skin | None) -> None:
        gui, stage, motion, report = self.stage.server.gui, self.stage, clip.motion, clip.report
        kind = "A loop" if motion.loops else "A one-shot"
        words = f"{kind} of {motion.seconds:.2f} s at {motion.speed_m_s:.2f} m/s"
        gui.add_html(page.paragraph(words, "opacity:.65"))
        self._playback = Playback(stage, lambda: self._step(1))
        self._slider: Any = gui.add_slider(
            "Time, s", 0.0, round(motion.seconds, 2), 0.01, 0.0, marks=()
        )
        self._slider.on_update(stage.later_with_value(self._go_to))
        has_source = self._source_m is not None
        with gui.add_folder("Retargeting" if has_source else "Review"):
            facts = [("Character", self._kinematics.character.name)]
            if has_source:
                facts += [
                    ("Error", f"{report.retarget_error_cm:.1f} cm"),
                    ("File", f"{report.frames} frames, {report.fps:g} a second"),
                    ("Frames used", "{} to {}".format(*report.frames_used)),
                ]
            warnings = (page.paragraph(warning, _WARNING_STYLE) for warning in report.warnings)
            gui.add_html(page.table(facts) + "".join(warnings))
        with gui.add_folder("Show", visible=any([has_source, skin, self._capture])):
            hint = "Otherwise the file's skeleton is laid over the character."
            self._beside = gui.add_checkbox("Side by side", True, hint=hint, visible=has_source)
            self._cast.add_switch()
            if self._capture:
                self._capture.add_switch()
        with gui.add_folder("Mouse and keys"):
            gui.add_html(page.table(_HELP))

    def _go_to(self, time_s: float) -> None:
        self._playback.pause()
        self.time_s = min(time_s, self._motion.seconds - 1e-6)

    def _step(self, frames: int) -> None:
        motion = self._motion
        count = motion.frame_count - motion.loops  # a loop's last is its first
        self._go_to((round(self.time_s * motion.fps) + frames) % count / motion.fps)

    def _keys(self, pressed: set[str], held: set[str], ahead: Array) -> None:
        self._playback.press(pressed)
        for key in pressed.intersection(_STEP_KEYS):
            self._step(_STEP_KEYS[key])
