"""A scene's armature as a rigid skeleton. Scale, and all above the roots, is folded in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_JOINTS, check_limit
from animation.readers.model import SourceModel
from animation.readers.scene.affine import compose, nearest_rotation
from animation.readers.scene.armatures import Armature, find_armatures
from animation.readers.scene.ball import BallNode, find_ball, keyed_ball, without_ball
from animation.readers.scene.binding import bound_joints
from animation.readers.scene.graph import Mesh, Node, Scene, check_finite
from animation.readers.scene.meshes import at_rest
from animation.readers.scene.takes import Take, choose_take, distinct
from animation.readers.scene.tracks import Track, frame_times
from animation.readers.source import Skeleton, SourceBall, SourceClip

_CHUNK_JOINT_FRAMES = 200_000


@dataclass(frozen=True)
class Picked:
    """What is read of a scene."""

    take: Take
    armature: Armature  # the one that the take moves
    ball: BallNode | None
    warnings: tuple[str, ...]

    def keyed_nodes(self, scene: Scene) -> list[tuple[Take, list[int]]]:
        """The nodes whose keys are needed, with the take that has them."""
        body = [(self.take, scene.with_ancestors(self.armature))]
        return [*body, (self.ball.take, sorted(self.ball.own_nodes))] if self.ball else body

    def may_be_lost(self, node: int) -> bool:
        """Whether the node's keys need not be numbers. A capture can lose sight of a ball."""
        return self.ball is not None and node in self.ball.own_nodes


def pick_take(scene: Scene, wanted: str | None, ball_name: str | None = None) -> Picked:
    armatures = find_armatures(scene)
    if (ball_node := None if ball_name is None else find_ball(scene, ball_name)) is not None:
        armatures = without_ball(scene, armatures, ball_node)
    take = choose_take(scene.path, _skeletal_takes(scene, armatures), wanted)
    armature = max(armatures, key=lambda each: len(take.nodes.intersection(each)))
    if take.nodes.isdisjoint(armature):
        armature = next(a for a in armatures if take.nodes.intersection(scene.with_ancestors(a)))
    check_limit(scene.path, len(armature), MAX_JOINTS, "joints in one skeleton")
    warnings = _other_skeletons(scene, armatures, armature, "the take moves most")
    ball = None if ball_node is None else keyed_ball(scene, ball_node, take, armature)
    if ball and ball.take.name != take.name:
        warnings += (f"The ball's keys are read from the take '{ball.take.name}'.",)
    return Picked(take, armature, ball, warnings)


def to_clip(
    scene: Scene, picked: Picked, tracks: Sequence[Track], times_s: Array | None = None
) -> SourceClip:
    """A take at `times_s`, or else at frames that suit its keys.

    `tracks` are those of `picked.keyed_nodes`.
    """
    armature, ball = picked.armature, picked.ball
    needed = scene.with_ancestors([*armature, *(ball.own_nodes if ball else ())])
    tracks_of: dict[int, list[Track]] = {node: [] for node in needed}
    for track in tracks:
        tracks_of[track.node].append(track)
    if times_s is None:
        curved = any(
            track.steps or track.tangents or track.part == "scale" or track.node not in armature
            for track in tracks
            if track.tangents or (track.values != track.values[0]).any()
        )
        times_s = frame_times(scene.path, [track.times_s for track in tracks], curved, len(needed))

    local_pos = np.empty((len(times_s), len(armature), 3))
    local_quat = np.empty((len(times_s), len(armature), 4))
    ball_pos = np.empty((len(times_s), 3))
    chunk = max(_CHUNK_JOINT_FRAMES // len(needed), 1)
    for first in range(0, len(times_s), chunk):
        frames = slice(first, first + chunk)
        world = {-1: np.tile(np.eye(4), (len(times_s[frames]), 1, 1))}
        for index in needed:
            node = scene.nodes[index]
            with np.errstate(invalid="ignore", over="ignore"):
                world[index] = world[node.parent] @ _local(node, tracks_of[index], times_s[frames])
            if not picked.may_be_lost(index):
                check_finite(scene.path, world[index], f"the motion of '{node.name}'")
        if ball:
            ball_pos[frames] = world[ball.node][:, :3, 3]
        local_pos[frames], local_quat[frames] = _rigid(scene, armature, world)
        joined = slice(max(first - 1, 0), frames.stop)
        local_quat[joined] = quat.continuous(local_quat[joined])
    props = {node for take in scene.takes for node in take.nodes}.difference(needed)
    return SourceClip(
        scene.path,
        _skeleton(scene, armature, bound_joints(scene, armature)),
        np.linspace(0.0, times_s[-1] - times_s[0], len(times_s)),
        local_pos,
        local_quat,
        metres_per_unit=scene.metres_per_unit,
        up=scene.up,
        warnings=picked.warnings,
        take=picked.take.name,
        ball=SourceBall(ball_pos, node=scene.nodes[ball.node].name) if ball else None,
        props=tuple(scene.nodes[node].name for node in sorted(props)),
    )


def to_model(scene: Scene, meshes: Sequence[Mesh]) -> SourceModel:
    """The largest skeleton, with those of `meshes` that it moves."""
    armatures = find_armatures(scene)
    armature = armatures[0]
    check_limit(scene.path, len(armature), MAX_JOINTS, "joints in one skeleton")
    bound = bound_joints(scene, armature)
    return SourceModel(
        scene.path,
        _skeleton(scene, armature, bound),
        at_rest(scene, armature, bound, meshes),
        tuple(take.name for take in _skeletal_takes(scene, armatures) if take.nodes),
        scene.metres_per_unit,
        scene.up,
        _other_skeletons(scene, armatures, armature, "is the largest"),
    )


def _skeletal_takes(scene: Scene, armatures: Sequence[Armature]) -> list[Take]:
    """The takes, without their keys for cameras, props and the like."""
    movers = set(scene.with_ancestors(node for armature in armatures for node in armature))
    return [replace(take, nodes=take.nodes & movers) for take in scene.takes]


def _other_skeletons(
    scene: Scene, armatures: Sequence[Armature], used: Armature, reason: str
) -> tuple[str, ...]:
    if len(armatures) == 1:
        return ()
    return (
        f"The file holds {len(armatures)} skeletons. The one that {reason} is read: "
        f"'{scene.nodes[used[0]].name}', with {len(used)} joints.",
    )


def _local(node: Node, tracks: Sequence[Track], times_s: Array) -> Array:
    """The node's matrix in its parent: [F, 4, 4], or [4, 4] if it has no keys."""
    if not tracks:
        return node.local
    parts = {"translation": node.translation, "rotation": node.rotation, "scale": node.scale}
    return compose(**parts | {track.part: track.at(times_s) for track in tracks})


def _rigid(scene: Scene, armature: Armature, world: Mapping[int, Array]) -> tuple[Array, Array]:
    """Each joint in its parent, [F, J, 3] and [F, J, 4], from world matrices [F, 4, 4]."""
    poses: dict[int, tuple[Array, Array]] = {}
    offsets, turns = [], []
    for index in armature:
        origin, facing = poses.get(scene.owner(index), (np.zeros(3), quat.IDENTITY))
        position, rotation = world[index][:, :3, 3], nearest_rotation(world[index], facing)
        poses[index] = position, rotation
        offsets.append(quat.rotate(quat.inverse(facing), position - origin))
        turns.append(quat.multiply(quat.inverse(facing), rotation))
    return np.stack(offsets, axis=1), np.stack(turns, axis=1)


def _skeleton(scene: Scene, armature: Armature, bound: Mapping[int, Array]) -> Skeleton:
    joint_of = {node: joint for joint, node in enumerate(armature)}
    leaves = set(armature) - {scene.owner(node) for node in armature}
    # A skin often leaves out the nodes that only mark where the last bones end.
    ends = {
        scene.owner(index): index
        for index, node in enumerate(scene.nodes)
        if scene.owner(index) in leaves and node.kind == "empty" and node.local[:3, 3].any()
    }
    world = scene.world([*armature, *ends.values()], bound)
    rest_pos, rest_quat = _rigid(
        scene, (*armature, *ends.values()), {node: matrix[None] for node, matrix in world.items()}
    )
    count = len(armature)
    return Skeleton(
        distinct((scene.nodes[node].name for node in armature), "joint"),
        tuple(joint_of.get(scene.owner(node), -1) for node in armature),
        rest_pos[0, :count],
        rest_quat[0, :count] * np.where(rest_quat[0, :count, :1] < 0, -1.0, 1.0),
        {joint_of[leaf]: tip for leaf, tip in zip(ends, rest_pos[0, count:], strict=True)},
    )
