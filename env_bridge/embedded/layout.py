"""Where a character's bodies and joint coordinates are in the arrays of MuJoCo's model."""

import mujoco
import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from env_bridge.embedded.model import body_name, cone_centre


class Layout:
    """MuJoCo numbers bodies and joints depth first; a description need not.

    For B bodies, D joint coordinates, H hinges and S ball joints. A `dof` is a coordinate's place
    in the description, and `qpos`, `qvel` and `ctrl` are places in MuJoCo's arrays of those names.
    """

    def __init__(self, model: mujoco.MjModel, kinematics: Kinematics) -> None:
        bodies = kinematics.character.bodies
        names = [body_name(index) for index in range(len(bodies))]
        self.body_ids = np.array([model.body(name).id for name in names])  # [B]
        self.qvel_of_dof = np.zeros(kinematics.dof_count, dtype=int)  # [D]
        drives = {model.actuator(n).name: at for n, at in enumerate(model.actuator_ctrladr)}
        hinges, balls, ball_ctrl, centres = [], [], [], []
        for index, (name, body) in enumerate(zip(names, bodies, strict=True)):
            if body.joint is None:
                continue
            dofs, joint = kinematics.dofs_of(index), model.joint(name)
            self.qvel_of_dof[dofs] = joint.dofadr[0] + np.arange(len(dofs))
            if body.joint.kind == "hinge":
                hinges.append((dofs[0], joint.qposadr[0], drives[name]))
            else:
                balls.append((dofs[0], joint.qposadr[0]))
                ball_ctrl += [drives[name]] if name in drives else []
                centres.append(quat.inverse(cone_centre(body.joint)))
        # [H] each
        self.hinge_dof, self.hinge_qpos, self.hinge_ctrl = np.array(hinges, int).reshape(-1, 3).T
        ball_dof, ball_qpos = np.array(balls, int).reshape(-1, 2).T[:, :, None]
        self.ball_dof = ball_dof + np.arange(3)  # [S, 3]
        self.ball_qpos = ball_qpos + np.arange(4)  # [S, 4]
        # Likewise, but empty where springs drive the balls.
        self.ball_ctrl = np.array(ball_ctrl, int)[:, None] + np.arange(4)
        self.from_cone_centre = np.array(centres).reshape(-1, 4)
