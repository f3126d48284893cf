from dataclasses import replace

import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.motions.builtin import built_in_motion
from animation.retarget.review import review


@pytest.mark.parametrize(("name", "would_run"), [("humanoid", True), ("dragon", False)])
def test_only_two_legs_must_leave_the_ground_to_go_fast(name, would_run):
    character = load_character(name)
    standing = built_in_motion("stand", character)
    ahead_m = np.outer(np.linspace(0, 4 * standing.seconds, standing.frame_count), [1, 0, 0])
    gliding = replace(standing, root_pos=standing.root_pos + ahead_m)
    warnings = review(Kinematics(character), gliding).warnings
    assert any("would run" in warning for warning in warnings) == would_run
