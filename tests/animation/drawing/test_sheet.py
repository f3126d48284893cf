from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.drawing.sheet import MAX_POSES, SheetRow, comparison_sheet, draw_sheet
from animation.geometry import quaternions as quat

HUMANOID = load_character("humanoid")
BELOW_KEY_PX = 70


def standing(count=1, lift_m=0.0, x_m=0.0, yaw_rad=0.0, view="front", character=HUMANOID):
    kinematics = Kinematics(character)
    root_pos = np.tile([x_m, 0.0, kinematics.standing_root_height_m + lift_m], (count, 1))
    root_quat = quat.from_yaw(np.full(count, yaw_rad))
    poses = kinematics.forward(root_pos, root_quat, np.zeros((count, kinematics.dof_count)))
    return SheetRow("", np.arange(count) / 30, *poses, view)


def pixels(*rows, character=HUMANOID):
    return np.asarray(draw_sheet(character, rows), dtype=int)[BELOW_KEY_PX:]


def colours(picture):
    """Where it is strongly orange, green and blue."""
    ranked = np.sort(picture, axis=-1)
    strong = (ranked[..., 2] - ranked[..., 1] > 30) & (ranked[..., 2] - ranked[..., 0] > 85)
    return [strong & (picture.argmax(axis=-1) == channel) for channel in range(3)]


def runs(flags):
    return ndimage.label(flags)[1]


@pytest.mark.parametrize("yaw_rad", [0.0, 2.5])
def test_from_the_front_the_right_limbs_are_on_the_left(yaw_rad):
    orange, _, blue = colours(pixels(standing(yaw_rad=yaw_rad)))
    assert np.nonzero(orange)[1].max() < np.nonzero(blue)[1].min()
    assert orange.sum() == pytest.approx(blue.sum(), rel=0.2)


def test_from_the_side_the_right_limbs_hide_the_left():
    orange, _, blue = colours(pixels(standing(view="side")))
    assert orange.sum() > 4 * blue.sum() > 0


def test_only_a_foot_on_the_ground_marks_a_contact():
    assert colours(pixels(standing()))[1].any()
    assert not colours(pixels(standing(lift_m=0.01)))[1].any()


def test_the_ground_stays_in_the_world_and_the_figure_in_the_middle():
    here, there = (pixels(standing(x_m=x_m, view="side")) for x_m in (0.0, 100.1))
    changed_rows = np.flatnonzero((np.abs(here - there) > 5).any(axis=(1, 2)))
    assert changed_rows.min() > 0.6 * len(here)


def test_a_character_of_any_size_fills_the_strip():
    def tenth(part, key=""):
        if isinstance(part, dict):
            return {name: tenth(value, name) for name, value in part.items()}
        if isinstance(part, tuple):
            return [tenth(value, key) for value in part]
        return part / 10 if key.endswith("_m") else part

    doll = Character.model_validate(tenth(HUMANOID.model_dump()))
    small = colours(pixels(standing(character=doll), character=doll))[0]
    assert small.sum() == pytest.approx(colours(pixels(standing()))[0].sum(), rel=0.02)


def test_a_long_row_is_thinned_and_a_broken_pose_leaves_a_gap():
    row = standing(count=100, view="side")
    row.body_pos[-1, 3] = np.nan
    assert runs(colours(pixels(row))[0].any(axis=0)) == MAX_POSES - 1


def test_a_comparison_has_two_bright_rows_and_two_muted():
    row = standing(count=2)
    poses = (row.body_pos, row.body_quat)
    sheet = comparison_sheet(HUMANOID, row.times_s, *poses, *poses, "Walk \u6b69")
    orange, green, _ = colours(np.asarray(sheet, dtype=int)[BELOW_KEY_PX:])
    assert runs(ndimage.binary_dilation(orange.any(axis=1), iterations=30)) == 2
    assert runs(ndimage.binary_dilation(green.any(axis=1), iterations=30)) == 4


def test_rows_that_cannot_be_drawn_are_refused():
    row = standing(count=2)
    with pytest.raises(ValueError, match="needs 2 poses of 15 bodies"):
        pixels(replace(row, body_pos=row.body_pos[:, 1:]))
    with pytest.raises(ValueError, match="no finite pose"):
        pixels(standing(count=0))
