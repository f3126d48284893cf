import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from animation.characters.mass import mass_properties


def test_centres_and_inertias_match_mujoco(oddity, oddity_in_mujoco):
    for body in oddity.bodies:
        theirs = oddity_in_mujoco.body(body.name)
        axes = Rotation.from_quat(theirs.iquat, scalar_first=True).as_matrix()
        inertia = axes @ np.diag(theirs.inertia * body.mass_kg / theirs.mass) @ axes.T
        centre_m, ours = mass_properties(body, added_inertia_kg_m2=0.02)
        assert_allclose(centre_m, theirs.ipos, atol=1e-9)
        assert_allclose(ours, inertia + 0.02 * np.eye(3), atol=1e-6)
