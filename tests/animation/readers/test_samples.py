"""Every sample file, against readers that share nothing with Footwork's."""

import subprocess
from xml.etree import ElementTree

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from animation.readers.formats import read_clip, read_model
from tests.animation.readers.poses import path_of, skinned, world_pose
from tests.blender import joint_positions

SETS = ("cmu_bvh", "bvh_animated_drawings", "cmu_fbx", "fbx_ufbx", "gltf_fox", "gltf_kaykit")
ASCII = "maya_game_sausage_7500_ascii_combined.fbx"
KNIGHT_TAKES = ("Walking_A", "Running_A", "Dodge_Forward", "Death_A")
SHARE_OF_HEIGHT = 1e-3


def request_for(clip, frames, folder):
    """Blender is slow to read BVH, so it gets a copy with only the lines of those frames."""
    if clip.path.suffix != ".bvh":
        return clip.path, clip.take, clip.times_s[frames]
    hierarchy, motion = clip.path.read_text().split("MOTION")
    _, frame_time, *lines = motion.strip().splitlines()
    assert len(lines) == clip.frame_count
    kept = [f"Frames: {len(frames)}", frame_time, *(lines[frame] for frame in frames)]
    (folder / clip.path.name).write_text("\n".join([f"{hierarchy}MOTION", *kept, ""]))
    return folder / clip.path.name, clip.take, clip.times_s[: len(frames)]


def compare(blender, cases, folder):
    """Each case is a model and one of its clips."""
    frames = [np.linspace(0, clip.frame_count - 1, 4).astype(int) for _, clip in cases]
    requests = [request_for(c, at, folder) for (_, c), at in zip(cases, frames, strict=True)]
    answers = joint_positions(blender, requests, with_vertices=True)
    for (model, clip), at, seen in zip(cases, frames, answers, strict=True):
        where, scale = (clip.path.name, clip.take), clip.metres_per_unit or 1
        ours = world_pose(clip)[0][at] * scale
        up = clip.up if clip.up is not None else np.eye(3)[2 if "dab" in clip.path.name else 1]
        tolerance = SHARE_OF_HEIGHT * np.ptp(ours[0] @ up)
        assert set(seen.joints) == set(clip.skeleton.names), where
        theirs = np.stack([seen.joints[name] for name in clip.skeleton.names], axis=1)
        assert np.linalg.norm(ours - theirs, axis=-1).max() < tolerance, where
        assert {mesh.name for mesh in model.meshes} == set(seen.vertices), where
        for mesh in model.meshes:
            ours, theirs = skinned(mesh, clip, at[-1]) * scale, seen.vertices[mesh.name][-1]
            assert KDTree(theirs).query(ours)[0].max() < tolerance, (*where, mesh.name)
            assert KDTree(ours).query(theirs)[0].max() < tolerance, (*where, mesh.name)


def test_joints_and_vertices_are_where_blender_has_them(data_dir, blender, tmp_path):
    kinds = (".bvh", ".fbx", ".glb")
    files = [file for name in SETS for file in (data_dir / name).iterdir() if file.suffix in kinds]
    assert len(files) == 20
    cases = []
    for file in (file for file in files if file.name != ASCII):
        model = read_model(file)
        for take in KNIGHT_TAKES if file.stem == "Knight" else model.takes:
            cases.append((model, read_clip(file, take)))
    compare(blender, cases, tmp_path)


def test_ascii_joints_are_where_assimp_has_them(data_dir, assimp, tmp_path):
    """Blender does not read ASCII FBX."""
    file, dump = data_dir / "fbx_ufbx" / ASCII, tmp_path / "dump.assxml"
    subprocess.run([assimp, "export", file, dump], check=True, capture_output=True)
    scene = ElementTree.parse(dump)

    def numbers(element, path):
        return np.array([found.text.split() for found in element.findall(path)], float)

    takes = scene.findall(".//Animation")
    assert tuple(take.get("name") for take in takes) == read_model(file).takes
    for take in takes:
        clip, compared = read_clip(file, take.get("name")), []
        keyed = {keys.get("node"): keys for keys in take.iter("NodeAnim")}
        position, turn, scale = np.zeros(3), Rotation.identity(), np.ones(3)
        for node in scene.findall("Scene/Node/NodeList/Node")[1].iter("Node"):
            name, local = node.get("name"), numbers(node, "Matrix4").reshape(4, 4)
            if name.endswith("PreRotation") and name.split("_")[0] in keyed:
                continue  # assimp has put it into the keys as well
            own = local[:3, 3], Rotation.from_matrix(local[:3, :3]), np.ones(3)
            if (keys := keyed.get(name)) is not None:
                turns = Rotation.from_quat(numbers(keys, ".//RotationKey"))
                own = numbers(keys, ".//PositionKey"), turns, numbers(keys, ".//ScalingKey")
            # These joints use Maya's scale compensation: a scale moves the child, and no more.
            position, turn, scale = position + turn.apply(scale * own[0]), turn * own[1], own[2]
            if name in clip.skeleton.names:
                compared.append(np.abs(path_of(clip, name) - position).max())
        assert len(compared) == 4
        assert max(compared) < SHARE_OF_HEIGHT * np.ptp(clip.skeleton.rest_pose()[0][:, 1])
