import mujoco
import pytest

from animation.characters.description import Character

DRIVE = {"stiffness_nm_rad": 10, "damping_nms_rad": 1, "torque_limit_nm": 5}


@pytest.fixture
def described():
    """A creature with every kind of shape and joint, a turned rest pose and a welded body."""
    return {
        "name": "oddity",
        "feet": ["leg"],
        "bodies": [
            {
                "name": "trunk",
                "mass_kg": 6,
                "shapes": [
                    {"kind": "box", "centre_m": [0.1, 0, 0], "size_m": [0.4, 0.2, 0.1]},
                    {"kind": "sphere", "centre_m": [-0.2, 0.1, 0.2], "radius_m": 0.1},
                ],
            },
            {
                "name": "leg",
                "parent": "trunk",
                "position_m": [0.1, 0.2, -0.1],
                "rotation": [0.8, 0.6, 0, 0],
                "mass_kg": 2,
                "shapes": [
                    {
                        "kind": "capsule",
                        "from_m": [0, 0, 0],
                        "to_m": [0.1, -0.2, -0.3],
                        "radius_m": 0.08,
                    }
                ],
                "joint": {"kind": "ball", "range_deg": [[-90, 90]] * 3, **DRIVE},
            },
            {
                "name": "claw",
                "parent": "leg",
                "position_m": [0.1, -0.2, -0.3],
                "rotation": [0.6, 0, 0, 0.8],
                "mass_kg": 1,
                "shapes": [{"kind": "box", "size_m": [0.2, 0.1, 0.04]}],
                "joint": {"kind": "hinge", "axis": [0, 3, 4], "range_deg": [[-45, 90]], **DRIVE},
            },
            {
                "name": "knob",
                "parent": "trunk",
                "position_m": [0.3, 0, 0.1],
                "mass_kg": 0.5,
                "shapes": [{"kind": "sphere", "radius_m": 0.05}],
            },
        ],
    }


@pytest.fixture
def oddity(described):
    return Character.model_validate(described)


@pytest.fixture
def oddity_in_mujoco():
    """The same creature, written out separately. Its shapes have MuJoCo's default density."""
    return mujoco.MjModel.from_xml_string("""
        <mujoco><worldbody>
          <geom name="floor" type="plane" size="1 1 1"/>
          <body name="trunk">
            <freejoint/>
            <geom type="box" pos="0.1 0 0" size="0.2 0.1 0.05"/>
            <geom pos="-0.2 0.1 0.2" size="0.1"/>
            <body name="leg" pos="0.1 0.2 -0.1" quat="0.8 0.6 0 0">
              <joint type="ball"/>
              <geom type="capsule" fromto="0 0 0 0.1 -0.2 -0.3" size="0.08"/>
              <body name="claw" pos="0.1 -0.2 -0.3" quat="0.6 0 0 0.8">
                <joint axis="0 3 4"/>
                <geom type="box" size="0.1 0.05 0.02"/>
              </body>
            </body>
            <body name="knob" pos="0.3 0 0.1"><geom size="0.05"/></body>
          </body>
        </worldbody></mujoco>""")
