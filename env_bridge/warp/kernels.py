"""Between the engine interface's arrays and MuJoCo's, on the device.

Warp compiles these from their source, so they keep to its subset of Python. Its quaternions are
x, y, z, w, while those in every array here are w, x, y, z.
"""

import warp as wp

from env_bridge.engine import SPEED_LIMIT

wp.set_module_options({"enable_backward": False})


@wp.struct
class Joints:
    """The `Layout` and the `Governor` of H hinges and S ball joints."""

    qvel_of_dof: wp.array[int]
    hinges: wp.array[wp.vec3i]  # each one's dof, qpos and ctrl
    balls: wp.array[wp.vec2i]  # each one's first dof and qpos
    from_cone_centre: wp.array2d[float]  # [S, 4]
    limit_rad_s: wp.array[float]  # [H]
    lead_rad: wp.array[float]
    extra_rad: wp.array[float]


@wp.func
def _vector_at(row: wp.array[float], at: int) -> wp.vec3:
    return wp.vec3(row[at], row[at + 1], row[at + 2])


@wp.func
def _quat_at(row: wp.array[float], at: int) -> wp.quat:
    return wp.quat(row[at + 1], row[at + 2], row[at + 3], row[at])


@wp.func
def _set_ball(joints: Joints, ball: int, joint_pos: wp.array[float], qpos: wp.array[float]):  # type: ignore[no-untyped-def]
    rotvec = _vector_at(joint_pos, joints.balls[ball][0])
    turn = wp.quat_from_axis_angle(wp.normalize(rotvec), wp.length(rotvec))
    turn = _quat_at(joints.from_cone_centre[ball], 0) * turn
    at = joints.balls[ball][1]
    qpos[at] = turn[3]
    for axis in range(3):
        qpos[at + 1 + axis] = turn[axis]


@wp.kernel
def place(
    joints: Joints,
    ids: wp.array[wp.int64],
    root: wp.array2d[float],
    joint_pos: wp.array2d[float],
    joint_vel: wp.array2d[float],
    qpos: wp.array2d[float],
    qvel: wp.array2d[float],
    warm_start: wp.array2d[float],
    blew_up: wp.array[bool],
) -> None:
    """A thread for each of `ids`."""
    row = wp.tid()
    world = int(ids[row])
    for index in range(7):
        qpos[world, index] = root[row, index]
    own_spin = wp.quat_rotate_inv(_quat_at(root[row], 3), _vector_at(root[row], 10))
    for axis in range(3):
        qvel[world, axis] = root[row, 7 + axis]
        qvel[world, 3 + axis] = own_spin[axis]
    for hinge in range(joints.hinges.shape[0]):
        qpos[world, joints.hinges[hinge][1]] = joint_pos[row, joints.hinges[hinge][0]]
    for ball in range(joints.balls.shape[0]):
        _set_ball(joints, ball, joint_pos[row], qpos[world])
    for dof in range(joints.qvel_of_dof.shape[0]):
        qvel[world, joints.qvel_of_dof[dof]] = joint_vel[row, dof]
    for dof in range(warm_start.shape[1]):
        warm_start[world, dof] = 0.0
    blew_up[world] = False


@wp.kernel
def drive(
    joints: Joints,
    targets: wp.array2d[float],
    qpos: wp.array2d[float],
    qvel: wp.array2d[float],
    ctrl: wp.array2d[float],
    qpos_spring: wp.array2d[float],
    blew_up: wp.array[bool],
) -> None:
    """A thread for each character, before its step."""
    world = wp.tid()
    blew_up[world] = False
    for dof in range(targets.shape[1]):
        if not wp.isfinite(targets[world, dof]):
            blew_up[world] = True
            targets[world, dof] = 0.0
    for hinge in range(joints.hinges.shape[0]):
        at = joints.hinges[hinge]
        share = qvel[world, joints.qvel_of_dof[at[0]]] / joints.limit_rad_s[hinge]
        ahead = joints.lead_rad[hinge] + joints.extra_rad[hinge] * wp.min(1.0 - share, 1.0)
        behind = joints.lead_rad[hinge] + joints.extra_rad[hinge] * wp.min(1.0 + share, 1.0)
        angle = qpos[world, at[1]]
        ctrl[world, at[2]] = wp.clamp(targets[world, at[0]], angle - behind, angle + ahead)
    for ball in range(joints.balls.shape[0]):
        _set_ball(joints, ball, targets[world], qpos_spring[world])


@wp.kernel
def settle(
    joints: Joints,
    rest_qpos: wp.array2d[float],
    failures: int,
    overflow: wp.array[int],
    qpos: wp.array2d[float],
    qvel: wp.array2d[float],
    warm_start: wp.array2d[float],
    blew_up: wp.array[bool],
) -> None:
    """Likewise, after it. `failures` are the bits of `overflow` that spoil a step."""
    world = wp.tid()
    if (overflow[world] & failures) != 0:
        blew_up[world] = True
    overflow[world] = 0
    for dof in range(qvel.shape[1]):
        if not wp.abs(qvel[world, dof]) < SPEED_LIMIT:
            blew_up[world] = True
    for index in range(qpos.shape[1]):
        if not wp.isfinite(qpos[world, index]):
            blew_up[world] = True
    if blew_up[world]:
        for index in range(qpos.shape[1]):
            qpos[world, index] = rest_qpos[0, index]
        for dof in range(qvel.shape[1]):
            qvel[world, dof] = 0.0
            warm_start[world, dof] = 0.0
    for hinge in range(joints.hinges.shape[0]):
        at = joints.qvel_of_dof[joints.hinges[hinge][0]]
        limit = joints.limit_rad_s[hinge]
        qvel[world, at] = wp.clamp(qvel[world, at], -limit, limit)


@wp.kernel
def feel_ground(
    body_of_geom: wp.array[int],
    core_m: wp.array[wp.vec3],
    radius_m: wp.array[float],
    geom_xpos: wp.array2d[wp.vec3],
    geom_xquat: wp.array2d[wp.quat],
    on_ground: wp.array2d[bool],
) -> None:
    """A thread for each shape of each character. `on_ground` is [B, N], and starts as False."""
    geom, world = wp.tid()
    turn = geom_xquat[world, geom]
    up = wp.quat_rotate_inv(wp.quat(turn[1], turn[2], turn[3], turn[0]), wp.vec3(0.0, 0.0, 1.0))
    reach_m = wp.dot(wp.abs(up), core_m[geom]) + radius_m[geom]
    if body_of_geom[geom] >= 0 and geom_xpos[world, geom][2] <= reach_m:
        on_ground[body_of_geom[geom], world] = True


@wp.kernel
def report(
    body_ids: wp.array[int],
    xpos: wp.array2d[wp.vec3],
    xquat: wp.array2d[wp.quat],
    cvel: wp.array2d[wp.spatial_vector],
    subtree_com: wp.array2d[wp.vec3],
    states: wp.array3d[float],
) -> None:
    """A thread for each body of each character. `states` is [B, 13, N]."""
    body, world = wp.tid()
    at = body_ids[body]
    position = xpos[world, at]
    spin = wp.spatial_top(cvel[world, at])
    # MuJoCo gives each body's velocity at its whole tree's centre of mass.
    arm = position - subtree_com[world, body_ids[0]]
    velocity = wp.spatial_bottom(cvel[world, at]) + wp.cross(spin, arm)
    for axis in range(3):
        states[body, axis, world] = position[axis]
        states[body, 7 + axis, world] = velocity[axis]
        states[body, 10 + axis, world] = spin[axis]
    for part in range(4):
        states[body, 3 + part, world] = xquat[world, at][part]
