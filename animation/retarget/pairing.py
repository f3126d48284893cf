"""Decides which of a clip's joints move the character, and by which kind of mapping."""

from collections.abc import Mapping as Names
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError, suggest
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.matching.figures import find_figure
from animation.matching.names import plain_name
from animation.matching.parts import PARTS
from animation.readers.source import Skeleton, SourceClip, lineage
from animation.retarget.angle_for_angle import AngleForAngle, is_same_robot
from animation.retarget.creatures import LikeCreature, match_creatures
from animation.retarget.joint_for_joint import JointForJoint, fit_rest_poses
from animation.retarget.mapping import Mapping
from animation.retarget.posing import FigureMapping, figure_bodies
from animation.retarget.robots import RobotMapping
from animation.retarget.stand_in import needs_stand_in

Key = TypeVar("Key")

_POSES = 40
_SAME_REST_POSE = 0.03  # the misfit of the two rest poses, as a share of their size


class OtherBuildError(InputError):
    """The clip's skeleton is another kind of body than the character."""


@dataclass(frozen=True)
class Pairing:
    """Either `parts` or `bodies` is filled. Both index `kept`."""

    found_by: Literal["names", "shape", "rig"]
    kept: list[int]  # the joints that move a body, with all above them
    parts: dict[str, int]
    bodies: dict[int, int]
    is_exact: bool = False  # the clip holds this very robot's joint angles

    def narrowed(self, clip: SourceClip) -> SourceClip:
        """The clip without fingers, eyes, a ball and whatever else moves no body."""
        return replace(clip.with_joints(self.kept), ball=None)

    def mapping(self, kinematics: Kinematics, narrowed: SourceClip) -> Mapping:
        if self.parts:
            figure = RobotMapping if needs_stand_in(kinematics) else FigureMapping
            return figure(kinematics, narrowed, self.parts)
        if self.is_exact:
            return AngleForAngle(kinematics, narrowed, self.bodies)
        kind = LikeCreature if self.found_by == "shape" else JointForJoint
        return kind(kinematics, narrowed, self.bodies)


def pair_up(kinematics: Kinematics, clip: SourceClip, bones: Names[str, str]) -> Pairing:
    """`bones` overrides the match: it names a joint for some parts, or for some bodies."""
    if not bones and is_same_robot(kinematics, clip):
        every = list(range(len(kinematics.names)))
        return Pairing("rig", every, {}, {body: body for body in every}, is_exact=True)
    skeleton, figure = clip.skeleton, figure_bodies(kinematics)
    part_of = {body: part for part, body in figure.items()}
    chosen_parts, chosen_bodies = {}, {}
    for key, name in bones.items():
        if key not in PARTS and key not in kinematics.names:
            hint = suggest(key, {*kinematics.names, *(PARTS if figure else ())})
            raise InputError(f"bones: '{key}' is neither a part nor a body. {hint}")
        joint = _joint_named(skeleton, name)
        if joint is None:
            hint = suggest(name, skeleton.names)
            raise InputError(f"{clip.path} has no joint named '{name}' to play {key}. {hint}")
        body = kinematics.names.index(key) if key in kinematics.names else figure.get(key)
        if part := key if key in PARTS else part_of.get(kinematics.names.index(key)):
            chosen_parts[part] = joint
        if body is not None:
            chosen_bodies[body] = joint

    named = enumerate(_joint_named(skeleton, name) for name in kinematics.names)
    bodies = {body: joint for body, joint in named if joint is not None} | chosen_bodies
    if figure and not _is_own_rig(kinematics, skeleton, bodies):
        found = find_figure(skeleton.names, skeleton.parents, _some_poses(clip), chosen_parts)
        if found:
            kept, parts = _renumbered(skeleton, found.joints)
            # A bare skeleton is straightened as it is rigged, so it has to go by parts even then.
            is_own = _has_its_bones(kinematics, clip, bodies)
            return Pairing("rig" if is_own else found.found_by, kept, parts, {})
    legs = [body for foot in kinematics.feet for body in kinematics.chain(foot)]
    missing = [kinematics.names[body] for body in sorted({0, *legs}) if body not in bodies]
    if missing:
        alike = {} if figure else match_creatures(kinematics, clip)
        if not alike:
            raise OtherBuildError(_mismatch(kinematics, clip, missing, bool(figure)))
        bodies = alike | chosen_bodies
    kept, bodies = _renumbered(skeleton, bodies)
    return Pairing("shape" if missing else "rig", kept, {}, bodies)


def _joint_named(skeleton: Skeleton, name: str) -> int | None:
    """The exact name, or else the only one that differs in no more than prefix and case."""
    if name in skeleton.names:
        return skeleton.names.index(name)
    wanted = plain_name(name)
    alike = [joint for joint, other in enumerate(skeleton.names) if plain_name(other) == wanted]
    return alike[0] if len(alike) == 1 and wanted else None


def _is_own_rig(kinematics: Kinematics, skeleton: Skeleton, bodies: dict[int, int]) -> bool:
    """Whether the character was rigged from this skeleton, at any size."""
    if not {0, *kinematics.jointed} <= bodies.keys():
        return False
    joint_pos = skeleton.rest_pose()[0][list(bodies.values())]
    return fit_rest_poses(kinematics.rest_pose()[0][list(bodies)], joint_pos)[1] < _SAME_REST_POSE


def _has_its_bones(kinematics: Kinematics, clip: SourceClip, bodies: dict[int, int]) -> bool:
    """Whether every body has its joint, and the bones between those are in proportion."""
    if len(bodies) < len(kinematics.names):
        return False
    joint_pos = _some_poses(clip)[-1, [bodies[body] for body in sorted(bodies)]]
    own, seen = (
        quat.unit(np.linalg.norm(pos[1:] - pos[list(kinematics.parents[1:])], axis=1))
        for pos in (kinematics.rest_pose()[0], joint_pos)
    )
    return bool(np.linalg.norm(own - seen) < _SAME_REST_POSE)


def _some_poses(clip: SourceClip) -> Array:
    """World positions [K, J, 3]: at rest, and then in frames spread over the clip."""
    skeleton, some = clip.skeleton, slice(None, None, max(clip.frame_count // _POSES, 1))
    every = range(len(skeleton.names))
    moving = skeleton.forward(clip.local_pos[some], clip.local_quat[some], every)[0]
    return np.concatenate([skeleton.rest_pose()[0][None], moving])


def _renumbered(skeleton: Skeleton, joints: dict[Key, int]) -> tuple[list[int], dict[Key, int]]:
    lines = (lineage(skeleton.parents, joint) for joint in joints.values())
    kept = sorted({above for line in lines for above in line})
    return kept, {key: kept.index(joint) for key, joint in joints.items()}


def _mismatch(kinematics: Kinematics, clip: SourceClip, missing: list[str], is_figure: bool) -> str:
    character = f"the character '{kinematics.character.name}'"
    if is_figure:
        cause = f"does not stand on two legs of thigh, shin and foot, as {character} does"
        example = "left_thigh"
    else:
        named = ", ".join(missing[:6])
        cause = f"is built otherwise than {character}, and has no joints named like {named}"
        example = missing[0]
    return (
        f"{clip.path}: its skeleton {cause}. Its joints begin "
        f"{', '.join(clip.skeleton.names[:8])}. To use the file's own body, add --character "
        f'"{clip.path}". To match joints yourself, add --bone "{example}=JOINT" for each.'
    )
