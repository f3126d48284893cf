"""What every view has: ground, light, a following camera, a panel, and one thread to run on."""

import gc
import math
import queue
import time
from collections.abc import Callable, Coroutine
from typing import Any

import numpy as np
import viser
from numpy.typing import ArrayLike

from animation.drawing.figure import Figure
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.viewer import page
from trainer.viewer.floor import Floor
from trainer.viewer.meshes import Copies, Mesh

Callback = Callable[[Any], Coroutine[Any, Any, None]]

# From the character towards the camera, as a view opens: ahead of it, to its right, and above.
_TO_CAMERA = quat.unit(np.array([0.62, -0.78, 0.3]))
FROM_BEHIND = quat.unit(np.array([-0.5, -0.87, 0.05]))
DOWN_THE_PITCH = quat.unit(np.array([-1.0, 0.0, 0.1]))
_FIELD_OF_VIEW_RAD = math.radians(38.0)
# These are in sizes of the character.
_CAMERA_DISTANCE, _LONGEST_LAG = 2.6, 0.25
_FOLLOWING_S = 0.25
_ACCENT = (44, 118, 214)
_IDLE_S, _LONGEST_FRAME_S = 0.1, 0.25


class Stage:
    """The camera follows by moving the scene under it, so that the user's orbiting is left alone.

    Whatever is drawn goes through `staged`. Whatever the user does comes through `later`.
    """

    def __init__(
        self, server: viser.ViserServer, title: str, figure: Figure, to_camera: Array | None = None
    ) -> None:
        self._to_camera = _TO_CAMERA if to_camera is None else to_camera
        self.server, self.size_m = server, figure.size_m
        self._height_m = figure.kinematics.height_m
        self._actions: queue.SimpleQueue[tuple[Callable[[Any], None], Any]] = queue.SimpleQueue()
        self.focus_m = np.zeros(3)
        self.mark_names: list[str] = []
        self._reach_m, self._has_fog = 0.0, True
        self._aimed_m: dict[int, float] = {}
        length_m = np.ptp(figure.solids.posed(*figure.kinematics.rest_pose()).bounds_m(), (0, 1))[0]
        apart_m = 0.42 * self._height_m + 0.9 * length_m
        left = quat.unit(np.cross(self._to_camera, [0.0, 0.0, 1.0]))
        self.beside_m = apart_m * left  # [3], where a second figure stands clear
        self._half_width_m = apart_m + 0.2 * self._height_m + 0.4 * length_m

        gui = server.gui
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=_ACCENT)
        gui.main_panel.dock_right()
        page.dress(server, f"{title} - Footwork")
        gui.add_html(page.paragraph(title, "font-size:1em;font-weight:600;padding-bottom:.2em"))

        scene = server.scene
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        scene.add_light_hemisphere(
            "/sky", ground_color=(150, 150, 160), intensity=1.7, position=(0, 0, 1)
        )
        scene.add_light_directional(
            "/sun", color=(255, 248, 238), intensity=2.0, cast_shadow=True, position=(4, -1.5, 6)
        )
        self.floor = Floor(server, self.size_m)
        self.frame(0.0)

    def later(self, action: Callable[[Any], None]) -> Callback:
        """A callback for viser that has `run` do `action`, unless it was we who set the control."""
        return self._later(lambda event: action(event) if event.client else None)

    def later_with_value(
        self, action: Callable[[Any], None], with_client: bool = False
    ) -> Callback:
        """Likewise, but `action` is given what the user chose, even if the control has moved on."""

        async def put(event: viser.GuiEvent[Any]) -> None:
            if event.client:
                value = event.target.value
                self._actions.put((action, (event.client, value) if with_client else value))

        return put

    def on_tab_closed(self, action: Callable[[viser.ClientHandle], None]) -> None:
        self.server.on_client_disconnect(self._later(action))

    def frame(self, reach_m: float) -> None:
        """Sets every camera back far enough to show what stands within `reach_m` of the focus."""
        self._reach_m, self._aimed_m = reach_m, {}
        self._aim(self.server.initial_camera, self._distance_m(aspect=1.3))
        far_m = min(self.floor.reach_m, 16.0 * self.size_m + 4.0 * reach_m)
        near_m = min(3.0 * self.size_m + 2.5 * reach_m, 0.7 * far_m)
        self.server.scene.configure_fog(near_m, far_m, enabled=self._has_fog)

    def clear_the_air(self) -> None:
        """For a place that has a distance of its own to show."""
        self._has_fog = False
        self.frame(self._reach_m)

    def follow(self, position_m: Array, elapsed_s: float, ground_m: float = 0.0) -> None:
        """Smoothly, but never far behind. Its height goes by the ground's, and not by a jump."""
        aim_m = np.append(position_m[:2], ground_m)
        lag_m = (aim_m - self.focus_m) * math.exp(-elapsed_s / _FOLLOWING_S)
        length_m = min(float(np.linalg.norm(lag_m)), _LONGEST_LAG * self.size_m)
        self.focus_m = aim_m - length_m * quat.unit(lag_m)
        self.floor.show(self.focus_m)

    def marks(
        self, name: str, mesh: Mesh, scale: float, colour: ArrayLike, **looks: float
    ) -> Copies:
        """For what is no part of the world, and so has nothing to do with shadows."""
        self.mark_names.append(name)
        scaled = Mesh(mesh.vertices * scale, mesh.faces)
        unlit = {"cast_shadow": False, "receive_shadow": False}
        return Copies(self.server, name, scaled, colour, **unlit, **looks)

    def staged(self, world: Array) -> Array:
        """Points [..., 3] or poses [..., 7], from the world to the scene."""
        return world - np.concatenate([self.focus_m, np.zeros(world.shape[-1] - 3)])

    def run(
        self,
        draw: Callable[[float], None],
        should_stop: Callable[[], bool],
        frames_hz: float,
        most_cores: float = math.inf,
    ) -> None:
        """Gives `draw` the seconds since its last frame, for as long as a tab is open.

        Frames come less often rather than let the process use more than `most_cores`.
        """
        gc.freeze()  # or each full collection walks through all of torch, and drops frames
        last_at = due_at = time.monotonic()
        cpu_s = time.process_time()
        while not should_stop():
            now = time.monotonic()
            with self.server.atomic():
                while not self._actions.empty():
                    action, event = self._actions.get()
                    action(event)
                self._aim_cameras()
                if is_watched := bool(self._aimed_m):
                    draw(min(now - last_at, _LONGEST_FRAME_S))
            self.server.flush()
            cpu_before_s, cpu_s = cpu_s, time.process_time()
            period_s = max(1.0 / frames_hz, (cpu_s - cpu_before_s) / most_cores)
            last_at, due_at = now, max(due_at + (period_s if is_watched else _IDLE_S), now)
            # Even when late, viser's thread needs a turn outside `atomic` to send the frame.
            time.sleep(max(0.002, due_at - time.monotonic()))
        gc.unfreeze()

    def _later(self, action: Callable[[Any], None]) -> Callback:
        async def put(event: Any) -> None:  # viser keeps only coroutines in order
            self._actions.put((action, event))

        return put

    def _aim_cameras(self) -> None:
        """Those that are new, or whose window has become too narrow or needlessly wide."""
        aimed_m = {}
        for tab, client in self.server.get_clients().items():
            aspect = client.camera.image_width / max(client.camera.image_height, 1)
            distance_m = aimed_m[tab] = self._distance_m(max(aspect, 0.3))
            if math.isclose(distance_m, self._aimed_m.get(tab, 0.0), rel_tol=0.1):
                aimed_m[tab] = self._aimed_m[tab]
                continue
            self.server.get_event_loop().call_soon_threadsafe(self._aim_tab, tab, distance_m)
        self._aimed_m = aimed_m

    def _aim_tab(self, tab: int, distance_m: float) -> None:
        """On viser's thread, so that the tab cannot report its camera halfway through.

        Moving a camera drags its target along, and viser sends no target that the tab has just
        reported. Together they would leave it looking past the character.
        """
        if client := self.server.get_clients().get(tab):
            self._aim(client.camera, distance_m)

    def _distance_m(self, aspect: float) -> float:
        half_width_m = max(self._half_width_m, 0.8 * self._reach_m)
        for_width_m = half_width_m / (aspect * math.tan(0.5 * _FIELD_OF_VIEW_RAD))
        return max(_CAMERA_DISTANCE * self._height_m + 1.4 * self._reach_m, for_width_m)

    def _aim(self, camera: Any, distance_m: float) -> None:
        look_at = np.array([0.0, 0.0, 0.48 * self._height_m])
        rise = np.array([0.0, 0.0, 0.25 * self._reach_m / (self._reach_m + self.size_m)])
        camera.fov, camera.near = _FIELD_OF_VIEW_RAD, 0.05 * self.size_m
        camera.position = look_at + distance_m * quat.unit(self._to_camera + rise)
        camera.look_at = look_at
