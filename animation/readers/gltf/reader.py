"""A glTF file's nodes, skins and animations."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.readers.gltf import schema
from animation.readers.gltf.document import Document
from animation.readers.gltf.meshes import inverse_binds, read_meshes
from animation.readers.limits import MAX_JOINT_FRAMES, MAX_NODES, check_limit
from animation.readers.model import SourceModel
from animation.readers.scene.affine import decompose
from animation.readers.scene.graph import Binding, Kind, Node, Scene, damaged
from animation.readers.scene.rigid import Picked, pick_take, to_clip, to_model
from animation.readers.scene.takes import Take, distinct
from animation.readers.scene.tracks import Part, Track
from animation.readers.source import SourceClip

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_IDENTITY = np.eye(4).ravel().tolist()
_POINTER = re.compile(r"/nodes/(\d{1,9})/(\w+)")


def read_gltf_clip(path: Path, take: str | None, ball: str | None = None) -> SourceClip:
    document = Document(path)
    scene = _scene(document)
    return _clip(document, scene, pick_take(scene, take, ball))


def read_gltf_takes(path: Path, takes: Sequence[str]) -> Iterator[SourceClip]:
    document = Document(path)
    scene = _scene(document)
    for take in takes:
        with suppress(InputError):
            yield _clip(document, scene, pick_take(scene, take))


def _clip(document: Document, scene: Scene, picked: Picked) -> SourceClip:
    samplers: dict[tuple[int, Part], schema.Sampler] = {}
    for take, nodes in picked.keyed_nodes(scene):
        animation = document.gltf.animations[[each.name for each in scene.takes].index(take.name)]
        needed = set(nodes)
        samplers |= {
            (node, part): sampler
            for node, part, sampler in _channels(document, animation)
            if node in needed
        }
    keys = sum(document.gltf.accessors[sampler.input].count for sampler in samplers.values())
    check_limit(document.path, keys, len(_WIDTHS) * MAX_JOINT_FRAMES, "keys in one take")
    tracks = [
        _track(document, scene, node, part, sampler, picked.may_be_lost(node))
        for (node, part), sampler in samplers.items()
        # The ball's own spin does not move its centre.
        if part == "translation" or not (picked.ball and node == picked.ball.node)
    ]
    return to_clip(scene, picked, tracks)


def read_gltf_model(path: Path) -> SourceModel:
    document = Document(path)
    return to_model(_scene(document), read_meshes(document))


def _scene(document: Document) -> Scene:
    gltf = document.gltf
    names = distinct((animation.name for animation in gltf.animations), "Animation")
    users = {node.skin: index for index, node in enumerate(gltf.nodes) if node.mesh is not None}
    return Scene(
        document.path,
        _nodes(document),
        tuple(
            Binding(skin.joints, inverse_binds(document, skin), users.get(index, -1))
            for index, skin in enumerate(gltf.skins)
        ),
        tuple(_take(document, *named) for named in zip(names, gltf.animations, strict=True)),
        metres_per_unit=1.0,
        up=np.array([0.0, 1.0, 0.0]),
    )


def _nodes(document: Document) -> tuple[Node, ...]:
    stored = document.gltf.nodes
    check_limit(document.path, len(stored), MAX_NODES, "nodes")
    parents: dict[int, int] = {}
    for index, node in enumerate(stored):
        for child in node.children:
            name = document.item(stored, child, "node").name or child
            if parents.setdefault(child, index) != index:
                raise damaged(document.path, f"the node '{name}' has two parents")
    bones = {joint for skin in document.gltf.skins for joint in skin.joints}
    if bones:
        document.item(stored, max(bones), "node")

    def convert(index: int, node: schema.Node) -> Node:
        kind: Kind = "empty" if node.camera is None else "other"
        kind = "bone" if index in bones else kind if node.mesh is None else "mesh"
        parent = parents.get(index, -1)
        if node.matrix is not None and node.matrix != _IDENTITY:
            matrix = np.reshape(node.matrix, (4, 4)).T
            matrix[3] = (0.0, 0.0, 0.0, 1.0)
            return Node(node.name, parent, kind, *decompose(matrix), matrix)
        x, y, z, w = node.rotation
        rotation = quat.unit(np.array([w, x, y, z]))
        return Node(
            node.name, parent, kind, np.array(node.translation), rotation, np.array(node.scale)
        )

    return tuple(convert(index, node) for index, node in enumerate(stored))


def _channels(
    document: Document, animation: schema.Animation
) -> Iterator[tuple[int, Part, schema.Sampler]]:
    """The channels that move a node and have keys."""
    for channel in animation.channels:
        node, part = channel.target.node, channel.target.path
        pointer = (channel.target.extensions or {}).get("KHR_animation_pointer", {}).get("pointer")
        if found := _POINTER.fullmatch(str(pointer)):
            node, part = int(found[1]), found[2]
        if node is not None and part in _WIDTHS:
            document.item(document.gltf.nodes, node, "node")
            sampler = document.item(animation.samplers, channel.sampler, "sampler")
            if document.item(document.gltf.accessors, sampler.input, "accessor").count:
                yield node, cast(Part, part), sampler


def _take(document: Document, name: str, animation: schema.Animation) -> Take:
    channels = list(_channels(document, animation))
    counts = [document.gltf.accessors[sampler.input].count for _, _, sampler in channels]
    return Take(name, frozenset(node for node, _, _ in channels), max(counts, default=0) == 1)


def _track(
    document: Document,
    scene: Scene,
    node: int,
    part: Part,
    sampler: schema.Sampler,
    may_be_lost: bool,
) -> Track:
    what = f"the {part} of '{scene.nodes[node].name or node}'"
    times_s = document.array(sampler.input, (1,), f"the key times for {what}")[:, 0]
    if times_s.dtype.kind != "f" or (times_s[1:] < times_s[:-1]).any():
        raise damaged(document.path, f"the key times for {what} are not rising seconds")
    values = document.array(sampler.output, (_WIDTHS[part],), what, may_be_lost)
    is_cubic = sampler.interpolation == "CUBICSPLINE"
    if len(values) != len(times_s) * (3 if is_cubic else 1):
        raise damaged(document.path, f"{what} has {len(values)} values for {len(times_s)} keys")
    tangents: tuple[NDArray, NDArray] | None = None
    if is_cubic:
        values, tangents = values[1::3], (values[0::3], values[2::3])
    if part == "rotation" and not values.any(axis=1).all():
        raise damaged(document.path, f"{what} has a key that is all zeros")
    return Track(node, part, times_s, values, sampler.interpolation == "STEP", tangents)
