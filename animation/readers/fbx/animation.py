"""The transforms of an FBX file's nodes, at rest and at every frame of a take."""

from collections.abc import Sequence

import numpy as np
import ufbx

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.fbx import curves as fbx
from animation.readers.fbx.native import each, held
from animation.readers.scene.graph import Scene, check_finite
from animation.readers.scene.rigid import Picked
from animation.readers.scene.tracks import Part, Track, frame_times

_PARTS: tuple[Part, ...] = ("translation", "rotation", "scale")
# This many keys show the take's frame rate, and fetching one is slow.
_MOST_KEYS_FETCHED = 50_000
_UNPLAYED_S = 0.1


def transform(properties: fbx.Properties, node: ufbx.Node) -> tuple[Array, Array, Array]:
    """The node's translation [F, 3], rotation [F, 4] and scale [F, 3] in its parent."""
    rotation = fbx.from_euler(properties.vector(node, fbx.ROTATION), fbx.rotation_order(node))
    if fbx.uses_rotation_space(node):
        before, after = (fbx.from_euler(properties.vector(node, n), "xyz") for n in fbx.FIXED_TURNS)
        rotation = quat.multiply(quat.multiply(before, rotation), quat.inverse(after))
    translation = properties.vector(node, fbx.TRANSLATION)
    scale = properties.vector(node, fbx.SCALING)
    parent = held(node.parent)
    if parent and node.is_scale_helper:
        scale = properties.handed_scale(parent)
    elif parent and held(parent.scale_helper):
        # A child that does not inherit the scale is still moved out by it.
        translation = translation * properties.handed_scale(parent)

    turn_offset, turn_pivot, scale_offset, scale_pivot = (
        properties.vector(node, name) for name in fbx.PIVOTS
    )
    swung = scale_offset + scale_pivot * (1.0 - scale) - turn_pivot
    return translation + turn_offset + turn_pivot + quat.rotate(rotation, swung), rotation, scale


def sample_take(
    native: ufbx.Scene, scene: Scene, picked: Picked
) -> tuple[list[Track], Array, tuple[str, ...]]:
    """A key on every frame for `picked.keyed_nodes`, the frames' times, and warnings."""
    names = [take.name for take in scene.takes]
    keyed = [
        (held(native.anim_stacks[names.index(take.name)]), needed)
        for take, needed in picked.keyed_nodes(scene)
    ]
    scalers = {index for index, node in enumerate(scene.nodes) if node.kind == "scaler"}
    curves: list[ufbx.AnimCurve] = []
    for stack, needed in keyed:
        shaping = scalers.union(needed)
        curves += [curve for index, curve in fbx.keyed_curves(stack) if index in shaping]
    ends_s = np.array([(curve.min_time, curve.max_time) for curve in curves])
    check_finite(scene.path, ends_s, f"the timing of '{picked.take.name}'")
    keys_s, warnings = _played_keys(keyed[0][0], curves, ends_s)
    joints = sum(len(needed) for _, needed in keyed)
    times_s = frame_times(scene.path, [keys_s], curved=True, joints=joints)

    nodes, tracks = each(native.nodes), []
    for stack, needed in keyed:
        properties = fbx.Properties(fbx.played_layers(stack), times_s.tolist())
        for index in needed:
            for part, keys in zip(_PARTS, transform(properties, nodes[index]), strict=True):
                if not picked.may_be_lost(index):
                    check_finite(scene.path, keys, f"the {part} of '{nodes[index].name}'")
                keys = keys[:1] if (keys == keys[0]).all() else keys
                keys = np.roll(keys, -1, axis=1) if part == "rotation" else keys
                tracks.append(Track(index, part, times_s[: len(keys)], keys.astype(np.float32)))
    return tracks, times_s, warnings


def _played_keys(
    stack: ufbx.AnimStack, curves: Sequence[ufbx.AnimCurve], ends_s: Array
) -> tuple[Array, tuple[str, ...]]:
    """The times of the keys within the take's own range, and a warning if others lie outside."""
    keys_s = [*ends_s.ravel()]
    for curve in sorted(curves, key=lambda curve: -len(curve.keyframes)):
        keys_s += [key.time for key in curve.keyframes]
        if len(keys_s) > _MOST_KEYS_FETCHED:
            break
    first_s, last_s = ends_s.min(), ends_s.max()
    start_s, end_s = max(first_s, stack.time_begin), min(last_s, stack.time_end)
    if not start_s < end_s:
        start_s, end_s = first_s, last_s
    elif any(curve.post_extrapolation.mode != ufbx.ExtrapolationMode.CONSTANT for curve in curves):
        end_s = stack.time_end
    played_s = np.unique(np.clip([*keys_s, end_s], start_s, end_s))
    if max(start_s - first_s, last_s - end_s) < _UNPLAYED_S:
        return played_s, ()
    return played_s, (
        f"The take runs from {start_s:.2f} to {end_s:.2f} s, and only that is read. "
        f"Its keys run from {first_s:.2f} to {last_s:.2f} s.",
    )
