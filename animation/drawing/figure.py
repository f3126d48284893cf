"""One pose of a character, lit and standing on its patch of ground."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import maximum_filter, uniform_filter

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.drawing.camera import Camera
from animation.drawing.ground import paint_ground
from animation.drawing.raycast import Hits, cast
from animation.drawing.scenery import Scenery
from animation.drawing.struts import with_struts
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import solids_of

# Right, middle, left. Orange and blue stay apart for colour-blind readers.
SIDES_RGB = np.array([[250.0, 140.0, 62.0], [226.0, 224.0, 222.0], [66.0, 146.0, 232.0]])
_GHOST_SIDES_RGB = np.array([[232.0, 196.0, 170.0], [222.0, 224.0, 228.0], [164.0, 190.0, 220.0]])
_DARK_RGB = np.array([70.0, 78.0, 98.0])
_SHADE_TINT = np.array([0.52, 0.54, 0.62])
_KEY_LIGHT = np.array([0.36, 0.66, 0.66])  # in the camera's frame
_HIGHLIGHT = np.array([0.2, 0.36, 0.91])
_RAYS_PER_PIXEL_SIDE = 2
# These two are in sizes of the character: 5 mm and 24 mm for a person.
_TOUCHING, _STRUT_RADIUS = 0.003, 0.014


class Figure:
    """Draws poses of one character. `joined` adds rods across the gaps at its joints."""

    def __init__(self, character: Character, joined: bool = True) -> None:
        kinematics = Kinematics(character)
        rest = kinematics.rest_pose()
        self.kinematics = kinematics
        self.rest_quat = rest[1]
        low_m, high_m = solids_of(character).posed(*rest).bounds_m()
        self.size_m = float((high_m.max(axis=0) - low_m.min(axis=0)).max())
        self.solids = solids_of(character)
        self.is_strut = np.zeros(len(self.solids.body), dtype=bool)
        if joined:
            self.solids, self.is_strut = with_struts(kinematics, _STRUT_RADIUS * self.size_m)
        # Told from where a body rests, since names may be in any language.
        left_m = (rest[0] + quat.rotate(rest[1], kinematics.mass_centres_m))[:, 1]
        sides = np.where(np.abs(left_m) > 0.01 * self.size_m, np.sign(left_m), 0.0)
        self.sides = 1 + sides.astype(int)

    def turn_from_rest(self, body_quat: Array, body: int) -> Array:
        """How far `body` has turned in the world: [..., B, 4] to [..., 4]."""
        return quat.multiply(body_quat[..., body, :], quat.inverse(self.rest_quat[body]))

    def colours(
        self,
        solid: NDArray[np.intp],
        normal: NDArray[np.floating],
        axes: Array,
        body_quat: Array,
        ghost: bool,
    ) -> Array:
        """Unlit [N, 3], of points on solids [N] whose normals [N, 3] are in the frame `axes`."""
        plain = (_GHOST_SIDES_RGB if ghost else SIDES_RGB)[self.sides[self.solids.body]]
        both = np.vstack([plain, plain + (0.4 if ghost else 1.0) * (_DARK_RGB - plain)])
        dark = self.is_strut[solid]
        if (head := self.kinematics.head) is not None:
            to_rest = quat.inverse(self.turn_from_rest(body_quat, head))
            on_head = np.flatnonzero(self.solids.body[solid] == head)
            dark[on_head] |= _is_visor(normal[on_head] @ quat.rotate(to_rest, axes))
        return both.take(solid + len(plain) * dark, axis=0)

    def draw(
        self,
        body_pos: Array,
        body_quat: Array,
        camera: Camera,
        *,
        size_px: tuple[int, int],
        top_m: float,
        pixel_m: float,
        ghost: bool,
        scenery: Scenery,
        step: int,
    ) -> Image.Image:
        """One pose, [B, 3] and [B, 4], with the camera's target `top_m` below the top's middle."""
        columns, rows = (np.arange(side * _RAYS_PER_PIXEL_SIDE) + 0.5 for side in size_px)
        ray_m = pixel_m / _RAYS_PER_PIXEL_SIDE
        x_m, y_m = (columns - len(columns) / 2) * ray_m, top_m - rows * ray_m
        solids = self.solids.posed(body_pos, body_quat)
        hull_m = self.kinematics.hull_points(body_pos, body_quat)
        gaps_m = scenery.clearance_m(hull_m) - self.kinematics.hull_radii_m
        contacts_m = hull_m[gaps_m < _TOUCHING * self.size_m]
        picture, ground_m = paint_ground(
            solids, contacts_m, camera, x_m, y_m, self.size_m, scenery.blocks
        )
        hits = cast(solids.in_frame(camera.target_m, camera.axes), x_m, y_m)
        seen = np.nonzero(hits.solid >= 0)
        normal = hits.normal[seen]
        colour = self.colours(hits.solid[seen], normal, camera.axes, body_quat, ghost)
        colour = _lit(colour, normal, self._occlusion(hits, ray_m)[seen], 0.6 if ghost else 1.0)

        # What has sunk shows faintly through the ground.
        opacity = np.where(hits.z_m[seen] < ground_m[seen], 0.3, 1.0)[:, None]
        picture[seen] += opacity * (colour - picture[seen])
        nearest_m = np.maximum(hits.z_m, ground_m)
        for thing, posed in sorted(scenery.things_at(step), key=lambda each: -each[0].opacity):
            hits = cast(posed.in_frame(camera.target_m, camera.axes), x_m, y_m)
            seen = np.nonzero(hits.z_m > nearest_m)
            colour = _lit(thing.colours[hits.solid[seen]], hits.normal[seen], np.zeros(1), 1.0)
            picture[seen] += thing.opacity * (colour - picture[seen])
            nearest_m[seen] = hits.z_m[seen]
        image = Image.fromarray(picture.clip(0, 255).round().astype(np.uint8))
        return image.reduce(_RAYS_PER_PIXEL_SIDE)

    def _occlusion(self, hits: Hits, ray_m: float) -> Array:
        """Darkens what lies just behind an edge: [H, W].

        A limb in front of another is outlined by it; a limb inside another is not.
        """
        z = np.maximum(hits.z_m / self.size_m, -10.0).astype(np.float32)
        rays = 2 * round(0.004 * self.size_m / ray_m) + 1
        behind = np.clip((maximum_filter(z, 3) - z - 0.012) / 0.02, 0.0, 1.0) * (hits.solid >= 0)
        return np.minimum(0.4 * behind + 1.5 * uniform_filter(behind, 2 * rays + 1), 1.0)


def _is_visor(rest_normal: Array) -> NDArray[np.bool_]:
    """A band that shows which way the head looks: [N, 3] to [N]."""
    return (rest_normal[:, 0] > 0.45) & (rest_normal[:, 2] > 1e-3) & (rest_normal[:, 2] < 0.4)


def _lit(colour: Array, normal: Array, occlusion: Array, contrast: float) -> Array:
    """Colours [N, 3] under a soft key light, with darker rims that part them from the paper."""
    light = np.clip(0.3 + 0.75 * normal @ _KEY_LIGHT, 0.0, 1.0) * (1.0 - 0.7 * occlusion)
    shade = contrast * (1.0 - light[:, None]) * (1.0 - _SHADE_TINT)
    rim = contrast * 0.25 * (1.0 - normal[:, 2:]) ** 3
    gloss = contrast * 0.3 * np.maximum(normal @ _HIGHLIGHT, 0.0)[:, None] ** 24
    colour = colour * (1.0 - shade) * (1.0 - rim)
    return colour + gloss * (255.0 - colour)
