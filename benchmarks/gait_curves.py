"""Compares the built-in walk's hip, knee and ankle curves with three CMU walks.

    python -m benchmarks.gait_curves FOLDER_WITH_CMU_BVH_FILES

The CMU angles come from the bones of the files' own skeleton, so retargeting plays no part.
"""

import argparse
import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.signal import find_peaks

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.builtin import built_in_motion
from animation.readers.formats import read_clip
from benchmarks.doc_tables import write_table

CMU_WALKS = ("02_01", "07_01", "08_01")
JOINTS = ("Hip", "Knee", "Ankle")
PHASES = np.linspace(0.0, 1.0, 101)

_DOCS = Path(__file__).resolve().parents[1] / "docs"
_LEAD_IN_FRAMES = 10  # the files open with a T-pose
_FLAT_FOOT = slice(15, 30)  # percent of the stride


def built_in_curves_deg() -> Array:
    """Hip, knee and ankle over one stride: [3, 101]."""
    character = load_character("humanoid")
    kinematics, walk = Kinematics(character), built_in_motion("walk", character)
    times_s = np.arange(0.0, 4 * walk.seconds, 1 / 120)
    body_pos, body_quat = kinematics.forward(*walk.sample(times_s))
    legs = [kinematics.chain(foot) for foot in kinematics.feet]
    foot_bones = quat.rotate(body_quat[:, kinematics.feet], np.array([1.0, 0.0, 0.0]))
    return _mean_stride_deg(body_pos[:, legs], foot_bones, up=np.array([0.0, 0.0, 1.0]))


def cmu_curves_deg(path: Path) -> Array:
    """Hip, knee and ankle, averaged over both legs and every whole stride: [3, 101]."""
    clip = read_clip(path)
    skeleton = clip.skeleton
    joints = [skeleton.names.index(s + bone) for s in "lr" for bone in ("Thigh", "Shin", "Foot")]
    frames = slice(_LEAD_IN_FRAMES, None)
    joint_pos, joint_quat = skeleton.forward(
        clip.local_pos[frames], clip.local_quat[frames], joints
    )
    tips = np.array([skeleton.tips[foot] for foot in joints[2::3]])
    foot_bones = quat.rotate(joint_quat[:, 2::3], tips)
    up = np.array([0.0, 1.0, 0.0])
    # The skeleton stands with a kink at the knee, which is its build and not a bend.
    _, thigh, shin = skeleton.rest_pos[joints[:3]]
    thigh_deg, shin_deg = (np.degrees(np.arctan2(bone[2], -bone @ up)) for bone in (thigh, shin))
    standing_deg = np.array([[thigh_deg], [thigh_deg - shin_deg], [-shin_deg]])
    return _mean_stride_deg(joint_pos.reshape(-1, 2, 3, 3), foot_bones, up) - standing_deg


def compare(pairs: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """RMS difference in degrees [3] and correlation [3], averaged over pairs of curves."""
    scores = [
        [
            (np.sqrt(np.mean((a - b) ** 2)), np.corrcoef(a, b)[0, 1])
            for a, b in zip(*pair, strict=True)
        ]
        for pair in pairs
    ]
    rms_deg, correlation = np.mean(scores, axis=0).T
    return rms_deg, correlation


def _mean_stride_deg(leg_pos: Array, foot_bones: Array, up: Array) -> Array:
    """From hips, knees and ankles [T, 2, 3, 3] and the feet's directions [T, 2, 3].

    A stride starts when the ankle is furthest ahead of the hip. The hip's angle is the thigh's
    from the vertical; the ankle's is zero with the shin upright and the foot flat.
    """
    travel = (leg_pos[-1, :, 0] - leg_pos[0, :, 0]).mean(axis=0)
    forward = quat.unit(travel - (travel @ up) * up)
    bones = np.concatenate([np.diff(leg_pos, axis=2), foot_bones[:, :, None]], axis=2)
    from_down_deg = np.degrees(np.arctan2(bones @ forward, -bones @ up))
    reach = (leg_pos[:, :, 2] - leg_pos[:, :, 0]) @ forward
    strides = []
    for side in range(2):
        strikes, _ = find_peaks(reach[:, side], height=0.0, distance=80)
        for start, end in itertools.pairwise(strikes):
            frames = start + PHASES * (end - start)
            thigh, shin, foot = (
                np.interp(frames, np.arange(len(bone)), bone) for bone in from_down_deg[:, side].T
            )
            strides.append([thigh, thigh - shin, foot - foot[_FLAT_FOOT].mean() - shin])
    return np.mean(strides, axis=0)


def _table(own: Array, cmu: dict[str, Array]) -> str:
    rows = {f"Built-in against {name}": [(own, curves)] for name, curves in cmu.items()}
    rows["**Built-in against CMU, mean**"] = [(own, curves) for curves in cmu.values()]
    rows["**CMU against each other, mean**"] = list(itertools.combinations(cmu.values(), 2))
    lines = [f"| RMS difference (correlation) | {' | '.join(JOINTS)} |", "| --- " * 4 + "|"]
    for label, pairs in rows.items():
        cells = (f"{rms:.1f}° ({r:.2f})" for rms, r in zip(*compare(pairs), strict=True))
        lines.append(f"| {label} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _plot(own: Array, cmu: dict[str, Array]) -> Image.Image:
    """Drawn at twice the size and then reduced, since Pillow does not smooth lines."""
    image = Image.new("RGB", (1920, 640), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(26)
    lines = [
        (f"CMU {name}", curves, colour, 3)
        for (name, curves), colour in zip(
            cmu.items(), ("#e69f00", "#56b4e9", "#009e73"), strict=True
        )
    ] + [("Built-in walk", own, "#262c3a", 7)]
    titles = ("Hip flexion", "Knee flexion", "Ankle dorsiflexion")
    for joint, (title, low_deg) in enumerate(zip(titles, (-40, 0, -40), strict=True)):
        left_px, width_px, bottom_px, px_per_deg = 80 + 630 * joint, 530, 510, 5.5
        draw.text((left_px + width_px / 2, 30), f"{title}, degrees", "black", font, "mm")
        for above_deg in range(0, 81, 20):
            y_px = bottom_px - px_per_deg * above_deg
            draw.line([(left_px, y_px), (left_px + width_px, y_px)], "#dddddd", 2)
            draw.text((left_px - 12, y_px), str(low_deg + above_deg), "gray", font, "rm")
        for share in (0.0, 0.5, 1.0):
            draw.text((left_px + share * width_px, 540), f"{share:.0%}", "gray", font, "mm")
        for _, curves, colour, width in lines:
            y_px = bottom_px - px_per_deg * (curves[joint] - low_deg)
            points = np.stack([left_px + width_px * PHASES, y_px], axis=-1)
            draw.line(points.ravel().tolist(), colour, width, joint="curve")
    for column, (label, _, colour, width) in enumerate(lines):
        left_px = 380 + 300 * column
        draw.line([(left_px, 600), (left_px + 50, 600)], colour, width)
        draw.text((left_px + 62, 600), label, "black", font, "lm")
    return image.reduce(2).quantize(64)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the built-in walk with CMU's.")
    parser.add_argument("folder", type=Path, help=f"holds {'.bvh, '.join(CMU_WALKS)}.bvh")
    folder = parser.parse_args().folder
    own = built_in_curves_deg()
    cmu = {name: cmu_curves_deg(folder / f"{name}.bvh") for name in CMU_WALKS}
    table = _table(own, cmu)
    print(table)
    _plot(own, cmu).save(_DOCS / "images" / "gait-curves.png", optimize=True)
    write_table(_DOCS / "control-rig.md", "gait-curves", table)


if __name__ == "__main__":
    main()
