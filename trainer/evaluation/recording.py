"""Episodes as plain arrays, and as a sheet of poses."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from animation.drawing.scenery import Scenery
from animation.drawing.sheet import SheetRow, comparison_sheet, save_png
from animation.files.atomic import write_atomically
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.engine import BODY_FIELDS
from trainer.brain.card import spans
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.football import football_states
from trainer.evaluation.highlights import highlights
from trainer.evaluation.scenery import reference_things, scenery_of
from trainer.tasks.skill import Skill

FORMAT_VERSION = 1


def reference_poses(episodes: Episodes, skill: Skill, episode: int) -> tuple[Array, Array]:
    """Body positions [T, B, 3] and rotations [T, B, 4] of one episode's reference.

    It starts where the character does and shares its heading, but covers its own ground.
    """
    perception = skill.perception
    pose = perception.reference.at(episodes.phase[episode], episodes.command[episode].T)
    facing = episodes.facing[episode].double().numpy()
    root_quat = torch.nn.functional.normalize(pose.root_quat.T, dim=1).double().numpy()
    root_quat = quat.multiply(quat.from_yaw(np.arctan2(facing[:, 1], facing[:, 0])), root_quat)
    steps = episodes.reference_steps(1.0 / skill.settings.control_hz)[episode]
    ground = torch.cat([episodes.body_pos[episode, :1, 0, :2], steps]).cumsum(dim=0)
    root_pos = (
        torch.cat([ground, (pose.root_height + episodes.level_m[episode])[:, None]], dim=1)
        .double()
        .numpy()
    )
    joint_pos = perception.body.coordinates(pose.joint_quat).T.double().numpy()
    return skill.kinematics.forward(root_pos, root_quat, joint_pos)


def write_record(episodes: Episodes, skill: Skill, path: Path) -> None:
    references = [reference_poses(episodes, skill, index) for index in range(len(episodes.alive))]
    ref_body_pos, ref_body_quat = (
        np.array(part, np.float32) for part in zip(*references, strict=True)
    )
    arrays = {
        "format_version": FORMAT_VERSION,
        "dt": 1.0 / skill.settings.control_hz,
        "body_names": skill.kinematics.names,
        "body_pos": episodes.body_pos.numpy(),
        "body_quat": episodes.body_quat.numpy(),
        "ref_body_pos": ref_body_pos,
        "ref_body_quat": ref_body_quat,
        "alive": episodes.alive.numpy(),
    }
    for goal in spans({goal.name: goal.size for goal in skill.perception.steering.goals}):
        arrays[goal.name] = episodes.goals[:, :, goal.offset : goal.offset + goal.size].numpy()
    if "direction" in arrays:
        arrays["goal"] = arrays["direction"]
    balls = {}
    if skill.perception.steering.ball or skill.settings.free_ball:
        balls["ball"] = episodes.props[:, :, 0]
    if (football := football_states(episodes, skill)) is not None:
        balls["football" if balls else "ball"] = football
    for kind, states in balls.items():
        position, _, velocity, spin = states.split([*BODY_FIELDS.values()], dim=2)
        ball = {f"{kind}_pos": position, f"{kind}_vel": velocity, f"{kind}_spin": spin}
        arrays |= {name: values.numpy() for name, values in ball.items()}
    content = io.BytesIO()
    np.savez(content, **arrays)  # type: ignore[arg-type]
    write_atomically(path, content.getvalue())


def write_sheet(episodes: Episodes, skill: Skill, title: str, path: Path) -> None:
    """Of the first episode: one cycle, its obstacle or first move, or the moments before a fall."""
    control_hz, scenery = skill.settings.control_hz, scenery_of(episodes, skill, 0)
    steps, wide = highlights(episodes, skill)
    pos, turn = episodes.body_pos[0].double().numpy(), episodes.body_quat[0].double().numpy()
    ref_pos, ref_turn = reference_poses(episodes, skill, 0)
    ref_pos[..., 2] -= episodes.level_m[0, :, None].numpy()
    label = "Knocked down" if skill.settings.task == "hero" else "From afar"
    afar = SheetRow(
        label, wide / control_hz, pos[wide], turn[wide], scenery=scenery.only(wide), is_wide=True
    )
    close = tuple(thing for thing in scenery.things if not thing.has_front)  # a pole is in the way
    image = comparison_sheet(
        skill.character,
        steps / control_hz,
        pos[steps],
        turn[steps],
        ref_pos[steps],
        ref_turn[steps],
        title,
        replace(scenery, things=close).only(steps),
        [afar] if len(wide) else [],
        Scenery(things=reference_things(episodes, skill, 0, ref_pos[:, 0])).only(steps),
    )
    save_png(image, path)
