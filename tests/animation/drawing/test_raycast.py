import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from animation.drawing.raycast import cast
from animation.geometry import quaternions as quat
from animation.measures.solids import Solids

MODEL = mujoco.MjModel.from_xml_string("""
    <mujoco><worldbody>
      <body><freejoint/><geom size="0.2"/></body>
      <body><freejoint/><geom type="capsule" size="0.12 0.3"/></body>
      <body><freejoint/><geom type="box" size="0.35 0.15 0.1"/></body>
    </worldbody></mujoco>""")
SOLIDS = Solids(
    body=np.arange(3),
    half_size_m=np.array([[0, 0, 0], [0, 0, 0.3], [0.35, 0.15, 0.1]]),
    radius_m=np.array([0.2, 0.12, 0.0]),
    centre_m=np.zeros((3, 3)),
    axes=np.tile(np.eye(3), (3, 1, 1)),
)


@pytest.mark.parametrize("turn_rad", [0.0, 0.3, 1.0, 2.0])
def test_rays_meet_what_mujocos_do(turn_rad):
    rng = np.random.default_rng(0)
    pos = np.array([[0.2, 0.1, 0.0], [-0.1, -0.1, 0.05], [0.0, -0.15, -0.05]])
    turn = quat.from_rotvec(turn_rad * rng.normal(size=(3, 3)))
    data = mujoco.MjData(MODEL)
    data.qpos = np.hstack([pos, turn]).ravel()
    mujoco.mj_forward(MODEL, data)
    x_m, y_m = np.linspace(-0.503, 0.5, 30), np.linspace(0.407, -0.5, 25)
    geoms, z_m, normals = np.zeros((25, 30, 1), np.int32), np.zeros((25, 30)), np.zeros((25, 30, 3))
    for ray in np.ndindex(25, 30):
        start = [x_m[ray[1]], y_m[ray[0]], 5.0]
        z_m[ray] = 5.0 - mujoco.mj_ray(
            MODEL, data, start, [0, 0, -1.0], None, 1, -1, geoms[ray], normals[ray]
        )
    hits = cast(SOLIDS.posed(pos, turn), x_m, y_m)
    seen = hits.solid >= 0
    assert set(hits.solid.flat) == {-1, 0, 1, 2}
    assert_array_equal(hits.solid, geoms[..., 0])
    assert_allclose(hits.z_m[seen], z_m[seen], atol=1e-9)
    assert_allclose(hits.normal[seen], normals[seen], atol=1e-6)
