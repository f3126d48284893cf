"""Draws a captured place about the characters, and the rods that show whether it is level."""

import numpy as np

from animation.drawing.rods import ROD_RGB, rod_places_m, rod_shapes
from animation.geometry import quaternions as quat
from animation.measures.solids import solids_from
from env_bridge.splats.drawing import as_drawn
from env_bridge.splats.scene import Scene
from trainer.viewer import page
from trainer.viewer.floor import GROUND_NODE
from trainer.viewer.shapes import Shapes
from trainer.viewer.stage import Stage

# viser sends variances as half floats. In this unit they hold widths from 1 mm to 25 m.
_UNIT_M, _LARGEST_HALF = 0.1, float(np.finfo(np.float16).max)
_SHADOW_OPACITY, _SHADOW_SIZES = 0.35, 3.0
_SQUARE = np.array([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]])


class Capture:
    """Made after the stage's marks. The floor shows only beyond it, unless that `is_a_course`."""

    def __init__(self, stage: Stage, place: Scene, is_a_course: bool = False) -> None:
        self._stage, self._place = stage, place
        scene, gaussians = stage.server.scene, as_drawn(place.splats)
        reach = np.maximum(gaussians.reach_m / np.sqrt(0.99 * _LARGEST_HALF), _UNIT_M)
        self._splats = scene.add_gaussian_splats(
            "/capture",
            gaussians.centre_m / _UNIT_M,
            gaussians.covariance_m2 / reach[:, None, None] ** 2,
            gaussians.rgb,
            gaussians.opacity[:, None],
            scale=_UNIT_M,
        )
        # Splats take no shadows. The scene's origin is always on the ground under the character.
        scene.add_mesh_simple(
            "/shadow",
            _SHADOW_SIZES * stage.size_m * _SQUARE,
            np.array([[0, 1, 2], [0, 2, 3]]),
            opacity=0.0,
            cast_shadow=False,
            receive_shadow=_SHADOW_OPACITY,
        )
        solids = solids_from([rod_shapes(stage.size_m)])
        self._rods = Shapes(stage.server, "/rods", solids, ROD_RGB, cast_shadow=False)
        stage.clear_the_air()
        under = [] if is_a_course else [GROUND_NODE]
        page.layer(stage.server, under, ["/shadow", "/ghost", *stage.mark_names])

    def add_switch(self) -> None:
        hint = "They are truly vertical, and their balls are half in the ground that collides."
        self._switch = self._stage.server.gui.add_checkbox("Rods", False, hint=hint)

    def show(self) -> None:
        stage = self._stage
        self._splats.position = stage.staged(np.zeros(3))
        places_m = rod_places_m(stage.focus_m, stage.size_m)
        places_m[:, 2] = self._place.heights_m(places_m)
        poses = np.hstack([stage.staged(places_m), np.tile(quat.IDENTITY, (len(places_m), 1))])
        self._rods.show(poses[:, None] if self._switch.value else poses[:0])
