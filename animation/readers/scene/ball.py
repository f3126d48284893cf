"""A scene's ball: its node, its keys, and the skeletons that are left without it."""

from collections.abc import Sequence
from dataclasses import dataclass

from animation.errors import InputError
from animation.readers.ball_names import check_not_the_body, nodes_named, only_node
from animation.readers.scene.armatures import Armature
from animation.readers.scene.graph import Scene
from animation.readers.scene.takes import Take
from animation.readers.source import lineage


@dataclass(frozen=True)
class BallNode:
    node: int
    own_nodes: frozenset[int]  # it, and those above it that carry no joint of the skeleton
    take: Take  # the one that has the keys of those


def find_ball(scene: Scene, name: str) -> int:
    """A mesh often has the name of the bone that moves it."""
    names = [node.name for node in scene.nodes]
    found = nodes_named(scene.path, names, name)
    keyed = {node for take in scene.takes for node in take.nodes}
    found = [node for node in found if node in keyed] or found
    found = [node for node in found if scene.nodes[node].kind == "bone"] or found
    ball = only_node(scene.path, names, found)
    # A skinned mesh stays where it is, and its bone moves.
    bones = [binding.nodes for binding in scene.bindings if binding.mesh_node == ball]
    return bones[0][0] if bones and len(bones[0]) == 1 else ball


def without_ball(scene: Scene, armatures: Sequence[Armature], ball: int) -> list[Armature]:
    """`armatures`, the largest first, less all that hangs on the ball and any rig of its own."""

    def others(armature: Armature) -> Armature:
        return tuple(node for node in armature if ball not in lineage(scene.parents, node))

    largest, above = others(armatures[0]), set(lineage(scene.parents, ball))
    count = len(armatures[0])
    check_not_the_body(scene.path, scene.nodes[ball].name, count - len(largest), count)
    rest = [each for each in armatures[1:] if each == others(each) and above.isdisjoint(each)]
    return [largest, *rest]


def keyed_ball(scene: Scene, ball: int, take: Take, armature: Armature) -> BallNode:
    """Blender exports each object's action as a take of its own."""
    body = set(scene.with_ancestors(armature))
    own = frozenset(lineage(scene.parents, ball)) - body
    whole = next(each for each in scene.takes if each.name == take.name)
    apart = [each for each in scene.takes if each.nodes & own and not each.nodes & body]
    if whole.nodes & own or not apart:
        return BallNode(ball, own, whole)
    if len(apart) > 1:
        raise InputError(
            f"{scene.path}: the take '{take.name}' does not move '{scene.nodes[ball].name}', and "
            f"{len(apart)} others do: {', '.join(each.name for each in apart)}. Export the "
            "character and the ball in one take."
        )
    return BallNode(ball, own, apart[0])
