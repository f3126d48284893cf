"""Draws all that a playground holds: characters, ghost, props, contacts, goals and forces."""

import numpy as np

from animation.characters.skin import Skin
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids, solids_from
from env_bridge.engine import Prop
from trainer.viewer.capture import Capture
from trainer.viewer.cast import Cast
from trainer.viewer.goal_marks import GoalMarks
from trainer.viewer.land import Land
from trainer.viewer.meddling import point_of
from trainer.viewer.meshes import BALL, DISC, Copies, lathe
from trainer.viewer.playground import Frame, Playground
from trainer.viewer.shapes import Shapes
from trainer.viewer.stage import Stage

GHOST_PLACES = ("Beside", "Overlaid", "Hidden")
_GHOST_RGB, _GHOST_OPACITY = (120, 150, 205), 0.35
_GHOST_BALL_RGB = (226, 140, 80)
_CONTACT_RGB, _FORCE_RGB = (40, 200, 120), (226, 64, 72)
_SHADE_RGB, _TRAIL_RGB = (20, 30, 60), (255, 170, 20)
_TRAIL_DOT_M = 0.045
_SIGHT_M = 500.0
_UP = np.array([0.0, 0.0, 1.0])
# A point that is given twice makes a sharp edge.
_ARROW = np.repeat([(0, -1), (0.035, -1), (0.035, -0.3), (0.11, -0.3), (0, 0)], 2, axis=0)[1:-1]


class Scenery:
    def __init__(self, stage: Stage, playground: Playground, skin: Skin | None) -> None:
        self._stage, self._playground = stage, playground
        server, figure, props = stage.server, playground.figure, playground.props
        self.cast = Cast(server, figure, skin)
        its_ball = [(prop.shape,) for prop in props if prop.ball and playground.ball]
        solids = solids_from([body.shapes for body in playground.skill.character.bodies] + its_ball)
        colours = np.tile(_GHOST_RGB, (len(solids.body), 1))
        colours[solids.body == len(playground.skill.character.bodies)] = _GHOST_BALL_RGB
        unlit = {"cast_shadow": False, "receive_shadow": False}
        self._ghost = Shapes(server, "/ghost", solids, colours, opacity=_GHOST_OPACITY, **unlit)
        self._props = Shapes(server, "/props", *_drawn(props), as_wires=True)
        size_m = stage.size_m
        # From as far away as a crowd is seen, viser's shadows fade to nothing.
        self._shade = stage.marks("/shade", DISC, 0.19 * size_m, _SHADE_RGB, opacity=0.16)
        self._contacts = stage.marks("/contacts", DISC, 0.028 * size_m, _CONTACT_RGB)
        self._forces = stage.marks("/forces", lathe(_ARROW), 0.4 * size_m, _FORCE_RGB)
        self._trail = stage.marks("/trail", BALL, _TRAIL_DOT_M, _TRAIL_RGB)
        self._trail_shade = stage.marks("/trail_shade", DISC, _TRAIL_DOT_M, _SHADE_RGB, opacity=0.3)
        self._goals = GoalMarks(stage, playground)
        place = playground.skill.scene
        self.capture = Capture(stage, place, bool(playground.land.course)) if place else None
        self._land: Land | None = None

    def lay_the_land(self) -> None:
        """If the playground has a new one."""
        if (land := self._playground.land) is not self._land and land.course:
            self._land = land
            self._stage.floor.lay(land.course, land.copies_m)

    def show(
        self, frame: Frame, ghost_place: str, with_contacts: bool, with_heightmap: bool
    ) -> None:
        playground, staged, land = self._playground, self._stage.staged, self._playground.land
        bodies = staged(frame.bodies)
        self.cast.show(bodies)
        if self.capture:
            self.capture.show()
        middles_m = frame.bodies[..., :3].mean(axis=1)
        over_ground = land.heights_m(middles_m - land.origins_m) > middles_m[:, 2] - _SIGHT_M
        self._lay_flat(self._shade, middles_m[over_ground & (len(bodies) > 1)], 0.004)
        props = staged(frame.props)
        in_sight = (np.abs(props[..., 0]) < _SIGHT_M).any(axis=1)
        self._props.show(props[: np.flatnonzero(in_sight).max(initial=-1) + 1])
        ghost = staged(frame.ghost)[None]
        beside_m = self._stage.beside_m
        if land.course:  # only straight across it is the ground as high
            beside_m = np.linalg.norm(beside_m) * np.array([0.0, 1.0, 0.0])
        ghost[..., :3] += beside_m * (ghost_place == "Beside")
        self._ghost.show(ghost[:0] if ghost_place == "Hidden" else ghost)
        contacts_m = playground.contacts_m(frame.bodies) if with_contacts else np.zeros((0, 3))
        self._lay_flat(self._contacts, contacts_m, 0.002)
        if playground.kick:
            trail_m = playground.kick.trail_m[:-1] + land.origins_m[0]  # the last is the ball's
            self._trail.show(staged(trail_m))
            self._lay_flat(self._trail_shade, trail_m, 0.003)
        self._goals.show(frame, with_heightmap)
        self._show_forces(bodies)

    def _lay_flat(self, marks: Copies, points_m: Array, lift_sizes: float) -> None:
        poses = self._stage.staged(self._playground.land.poses_under(points_m))
        marks.show(poses[:, :3] + lift_sizes * self._stage.size_m * _UP, poses[:, 3:])

    def _show_forces(self, bodies: Array) -> None:
        """A shove's arrow ends where it acts. A pull's begins there, and ends at the mouse."""
        meddling, length_m = self._playground.meddling, 0.4 * self._stage.size_m
        tips_m, rotations, scales = [], [], []
        for force in meddling.forces:
            tip_m = point_of(force, bodies[force.character, force.body])
            arrow_m = length_m * quat.unit(force.force_n)
            if force.towards_m is not None:
                end_m = force.towards_m + self._playground.origins_m[force.character]
                arrow_m = self._stage.staged(end_m) - tip_m
                tip_m = tip_m + arrow_m
            if stretch := np.linalg.norm(arrow_m) / length_m:
                tips_m.append(tip_m)
                rotations.append(quat.between(_UP, arrow_m))
                scales.append([1.0, 1.0, stretch])
        self._forces.show(np.array(tips_m), np.array(rotations), np.array(scales))


def _drawn(props: tuple[Prop, ...]) -> tuple[Solids, Array]:
    """As if each prop were one of a character's bodies, and each solid's colour [S, 3]."""
    shapes, colours = zip(*(prop.drawn for prop in props), strict=True)
    return solids_from(shapes), np.vstack(colours)
