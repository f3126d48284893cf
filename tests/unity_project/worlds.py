"""What stands in for Unity's physics under the core. Every number here is in Unity's axes."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

# Takes the trainer's forward, left and up to Unity's right, up and forward. It is a mirror image.
TO_UNITY = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]])


def unity_rotation(quat_wxyz):
    matrix = Rotation.from_quat(quat_wxyz, scalar_first=True).as_matrix()
    return Rotation.from_matrix(TO_UNITY @ matrix @ TO_UNITY.T)


def unity_links(bodies, centres_m, origin):
    """What ArticulationBodies would report for the trainer's `bodies` [B, 13]."""
    position, quat, velocity, spin = np.split(np.float64(bodies), [3, 7, 10], axis=1)
    arm = Rotation.from_quat(quat, scalar_first=True).apply(centres_m)
    columns = {
        "Position": position @ TO_UNITY.T + origin,
        "Rotation": unity_rotation(quat).as_quat(),
        "CentreVelocity": (velocity + np.cross(spin, arm)) @ TO_UNITY.T,
        "SpinRadS": spin @ TO_UNITY.T * np.linalg.det(TO_UNITY),
    }
    return [{name: rows[body] for name, rows in columns.items()} for body in range(len(position))]


class Blocks:
    """Boxes of ground, as `SampleLevels` gives them."""

    def __init__(self, blocks):
        self.blocks = blocks
        self._centres = np.array([block["Centre"] for block in blocks])
        self._halves = np.array([block["Size"] for block in blocks]) / 2
        self._axes = Rotation.from_quat([block["Rotation"] for block in blocks]).as_matrix()

    def cast(self, starts, length_m):
        """The height of each downward ray's first hit, or None. None hits a box from inside."""
        starts = np.array(starts)
        local = np.einsum("rbi,bij->rbj", starts[:, None] - self._centres, self._axes)
        down = np.where(np.abs(self._axes[:, 1]) < 1e-12, 1e-12, -self._axes[:, 1])
        faces = np.stack([(side * self._halves - local) / down for side in (-1, 1)])
        enters, leaves = faces.min(axis=0).max(axis=2), faces.max(axis=0).min(axis=2)
        first = np.where((enters > 0) & (enters <= leaves), enters, np.inf).min(axis=1)
        return [y - m if m <= length_m else None for y, m in zip(starts[:, 1], first, strict=True)]


class ScriptedWorld:
    """Reports whatever `links` holds, and keeps what it is told in `calls`."""

    def __init__(self, origin):
        self.ground_y, self.links, self.calls = origin[1], [], {}

    def ground_height(self, _):
        return self.ground_y

    def read(self):
        return self.links

    def __getattr__(self, call):
        return lambda *arguments: self.calls.setdefault(call, []).append(arguments)


class SimulatedWorld:
    """MuJoCo with Y up, built only from the numbers that the glue hands to Unity.

    A mirrored world obeys the same equations, so left-handed numbers go in as they are. Ball
    joints have no limits here, since MuJoCo cannot limit each axis.
    """

    def __init__(self, origin, blocks=(), floor=True):
        self.origin, self.friction, self.goal, self.ball = origin, 1.0, None, None
        floors = [{"Centre": origin - [0, 1, 0], "Size": [1e4, 2, 1e4], "Rotation": [0, 0, 0, 1]}]
        self._blocks, self._floor = blocks, floor
        self.cast = Blocks([*blocks, *floors * floor]).cast
        self.gravity_m_s2, self.builds, self.disposed = 9.81, 0, False

    def build(self, plan, collide):
        spec = mujoco.MjSpec()
        spec.option.gravity = [0, -self.gravity_m_s2, 0]
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
        upward = _wxyz(Rotation.from_euler("x", -90, degrees=True).as_quat())
        plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": [0, 0, 1], "priority": 1}
        if self._floor:
            spec.worldbody.add_geom(pos=self.origin, quat=upward, **plane)
        for block in self._blocks:
            box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": np.array(block["Size"]) / 2}
            place = {"pos": block["Centre"], "quat": _wxyz(block["Rotation"])}
            spec.worldbody.add_geom(priority=1, **box, **place)
        self._ground_geoms = len(self._blocks) + self._floor
        made = []
        for index, link in enumerate(plan["Links"]):
            made.append(_add_link(spec, made[link["Parent"]] if index else spec.worldbody, link))
            for other in np.flatnonzero(~np.array(collide[index][:index], dtype=bool)):
                spec.add_exclude(bodyname1=made[other].name, bodyname2=link["Name"])
        self.spec, self.model, self.links = spec, spec.compile(), plan["Links"]
        self.data = mujoco.MjData(self.model)
        self._gains = self.model.actuator_gainprm.copy(), self.model.actuator_biasprm.copy()
        self.builds, self.disposed, self._impulses = self.builds + 1, False, []

    def ground_height(self, point):
        return self.cast([point], 100)[0]

    def dispose_rays(self):
        pass

    def build_ball(self, _):
        """It flies, and touches nothing."""

    def place_ball(self, state):
        self.ball = np.array([state["Position"], state["Velocity"]])

    def ball_velocity(self):
        return self.ball[1]

    def add_impulse(self, link, impulse_ns, point):
        self._impulses.append((self.model.body(self.links[link]["Name"]).id, impulse_ns, point))

    def set_friction(self, friction):
        self.friction = friction

    def show_goal(self, position):
        self.goal = position

    def dispose(self):
        self.disposed = True

    def write(self, root, joint_rad, joint_rad_s):
        rotation, spin = Rotation.from_quat(root["Rotation"]), root["SpinRadS"]
        velocity = root["CentreVelocity"] - np.cross(
            spin, rotation.apply(self.links[0]["CentreOfMass"])
        )
        self.data.qpos[:7] = [*root["Position"], *_wxyz(root["Rotation"])]
        self.data.qvel[:6] = [*velocity, *rotation.inv().apply(spin)]
        for name, dofs in self._joints():
            joint = self.data.joint(name)
            joint.qpos, joint.qvel = _coordinates(joint_rad[dofs]), joint_rad_s[dofs]

    def set_targets(self, degrees):
        for name, dofs in self._joints():
            values = _coordinates(np.radians(degrees[dofs]))
            first = self.model.actuator_ctrladr[self.model.actuator(name).id]
            self.data.ctrl[first : first + len(values)] = values

    def scale_drives(self, stiffness, damping):
        gain, bias = self._gains
        self.model.actuator_gainprm[:] = stiffness * gain
        self.model.actuator_biasprm[:, 1:3] = bias[:, 1:3] * [stiffness, damping]

    def push_root(self, force_n):
        self.data.xfrc_applied[1, :3] = force_n

    def step(self, seconds):
        self.model.opt.timestep = seconds
        self.model.geom_friction[: self._ground_geoms, 0] = self.friction
        while self._impulses:
            body, impulse_ns, point = self._impulses.pop()
            moment = np.cross(point - self.data.xipos[body], impulse_ns)
            self.data.xfrc_applied[body] += np.r_[impulse_ns, moment] / seconds
        if self.ball is not None:
            self.ball[1, 1] -= self.gravity_m_s2 * seconds
            self.ball[0] += self.ball[1] * seconds
        mujoco.mj_step(self.model, self.data)
        self.data.xfrc_applied[:] = 0

    def read(self):
        model, data = self.model, self.data
        mujoco.mj_forward(model, data)
        pairs = model.geom_bodyid[data.contact.geom]
        grounded = {max(pair) for pair in pairs if min(pair) == 0}
        links = []
        for link in self.links:
            body, moving = model.body(link["Name"]).id, np.zeros(6)
            mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_BODY, body, moving, 0)
            links.append(
                {
                    "Position": data.xpos[body],
                    "Rotation": data.xquat[body][[1, 2, 3, 0]],
                    "CentreVelocity": moving[3:],
                    "SpinRadS": moving[:3],
                    "OnGround": body in grounded,
                }
            )
        return links

    def _joints(self):
        for link in self.links:
            if link["DofCount"]:
                yield link["Name"], slice(link["FirstDof"], link["FirstDof"] + link["DofCount"])


def _add_link(spec, parent, link):
    # As in PhysX, the two anchors alone decide the pose at a joint position of zero.
    anchor, name = Rotation.from_quat(link["AnchorRotation"]), link["Name"]
    rest = Rotation.from_quat(link["ParentAnchorRotation"]) * anchor.inv()
    body = parent.add_body(name=name, pos=link["LocalPosition"], quat=_wxyz(rest.as_quat()))
    body.explicitinertial, body.mass, body.ipos = True, link["MassKg"], link["CentreOfMass"]
    body.inertia, body.iquat = link["InertiaKgM2"], _wxyz(link["InertiaRotation"])
    for shape in link["Shapes"]:
        # MuJoCo's capsules lie along Z, and Unity's along Y.
        turn = Rotation.from_quat(shape["Rotation"]) * Rotation.from_euler("x", 90, degrees=True)
        half, radius = np.array(shape["Size"])[[0, 2, 1]] / 2, shape["Radius"]
        size = half if shape["Kind"] == "Box" else [radius, half[2] - radius, 0]
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{shape['Kind'].upper()}")
        body.add_geom(
            type=kind, pos=shape["Centre"], quat=_wxyz(turn.as_quat()), size=size, condim=1
        )
    if link["Parent"] < 0:
        body.add_freejoint()
    elif link["DofCount"]:
        joint = body.add_joint(name=name)
        drive = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        gains = {"kp": link["StiffnessNmRad"], "kv": link["DampingNmsRad"]}
        if link["DofCount"] == 1:
            joint.axis, joint.range = anchor.apply([1, 0, 0]), link["LowerDeg"] + link["UpperDeg"]
            drive.set_to_position(**gains)
        else:
            joint.type = mujoco.mjtJoint.mjJNT_BALL
            drive.set_to_orientation(**gains, ctrlspec=mujoco.mjtCtrlChart.mjCHART_QUAT)
    return body


def _wxyz(xyzw):
    return np.asarray(xyzw)[[3, 0, 1, 2]]


def _coordinates(radians):
    """MuJoCo's for a hinge's angle or a ball's rotation vector."""
    return radians if len(radians) == 1 else _wxyz(Rotation.from_rotvec(radians).as_quat())
