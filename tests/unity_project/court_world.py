"""Adds a free ball to the stand-in for Unity's physics. Every number here is in Unity's axes."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from tests.unity_project.worlds import SimulatedWorld

UP, BOUNCE_THRESHOLD_M_S = np.array([0.0, 1.0, 0.0]), 0.2
BALL = "the free ball"


class CourtWorld(SimulatedWorld):
    """As in PhysX, the ball bounces at the start of the step that would take it into the floor,
    and only the normal part of an impulse is reported. The hoop is kept, and meets nothing.
    """

    plan = hoop = hoop_pose = None

    def build_free_ball(self, plan):
        if self.plan:
            return
        self.plan, self._pushes_ns, self._rests = plan, {}, False
        body = self.spec.worldbody.add_body(name=BALL)
        body.add_freejoint(name=BALL)
        body.explicitinertial, body.mass, body.ipos = True, plan["MassKg"], [0, 0, 0]
        body.inertia = [plan["InertiaKgM2"]] * 3
        geom = body.add_geom(name=BALL, size=[plan["RadiusM"], 0, 0], priority=2)
        geom.friction[0], geom.solref = plan["OnCharacter"]["Friction"], [1 / 60, 1]
        self.spec.worldbody.geoms[0].name = "floor"
        floor = self.spec.add_pair(geomname1="floor", geomname2=BALL, solref=geom.solref)
        floor.friction[:2] = plan["OnFloor"]["Friction"]
        self.model, self.data = self.spec.recompile(self.model, self.data)

    def place_free_ball(self, state):
        ball, rotation = self.data.joint(BALL), Rotation.from_quat(state["Rotation"])
        ball.qpos = [*state["Position"], *rotation.as_quat(scalar_first=True)]
        ball.qvel = [*state["Velocity"], *rotation.inv().apply(state["SpinRadS"])]

    def read_free_ball(self):
        ball = self.data.joint(BALL)
        rotation = Rotation.from_quat(ball.qpos[3:], scalar_first=True)
        return {
            "Position": ball.qpos[:3].copy(),
            "Rotation": rotation.as_quat(),
            "Velocity": ball.qvel[:3].copy(),
            "SpinRadS": rotation.apply(ball.qvel[3:].copy()),
            "OnGround": self._rests,
        }

    def dispose_free_ball(self):
        pass

    def build_hoop(self, plan):
        self.hoop = plan

    def place_hoop(self, position, rotation):
        self.hoop_pose = np.array(position), Rotation.from_quat(rotation)

    def dispose_hoop(self):
        self.hoop = None

    def step(self, seconds):
        self._bounce(seconds)
        super().step(seconds)
        ball, force_n, self._pushes_ns = self.model.body(BALL).id, np.zeros(6), {}
        for index, pair in enumerate(self.model.geom_bodyid[self.data.contact.geom]):
            if ball in pair:
                mujoco.mj_contactForce(self.model, self.data, index, force_n)
                push_ns = self.data.contact.frame[index, :3] * force_n[0] * seconds
                other, sign = (pair[0], -1) if pair[1] == ball else (pair[1], 1)
                self._pushes_ns[other] = self._pushes_ns.get(other, 0) + sign * push_ns
        self._rests = 0 in self._pushes_ns

    def read(self):
        links = super().read()
        for link, plan in zip(links, self.links, strict=True):
            body = self.model.body(plan["Name"]).id
            link["BallImpulseNs"] = self._pushes_ns.get(body, np.zeros(3))
        return links

    def _bounce(self, seconds):
        ball, plan = self.read_free_ball(), self.plan
        down_m_s, arm_m = -ball["Velocity"][1], -plan["RadiusM"] * UP
        gap_m = (ball["Position"] + arm_m - self.origin)[1]
        reach_m = (down_m_s + self.gravity_m_s2 * seconds) * seconds
        if down_m_s < BOUNCE_THRESHOLD_M_S or gap_m > reach_m:
            return
        push_ns = plan["MassKg"] * (1 + plan["OnFloor"]["Restitution"]) * down_m_s
        slip = (ball["Velocity"] + np.cross(ball["SpinRadS"], arm_m)) * (1 - UP)
        rub_ns = -slip / (1 / plan["MassKg"] + plan["RadiusM"] ** 2 / plan["InertiaKgM2"])
        rub_ns *= min(1, plan["OnFloor"]["Friction"] * push_ns / max(np.linalg.norm(rub_ns), 1e-9))
        ball["Velocity"] += (push_ns * UP + rub_ns) / plan["MassKg"]
        ball["SpinRadS"] += np.cross(arm_m, rub_ns) / plan["InertiaKgM2"]
        self.place_free_ball(ball)
