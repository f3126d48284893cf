"""A policy from elsewhere as a skill and a controller, which scoring and the viewer take."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from animation.errors import InputError, suggest
from animation.files.parsing import parse_tree
from animation.files.text import read_text
from trainer.brain.onboard import Sensors
from trainer.characters import open_character
from trainer.config.skill import Clip, SkillSettings
from trainer.evaluation.episodes import Episodes
from trainer.evaluation.figures import all_figures
from trainer.policies.adapter import PHYSICS_HZ, Adapter, Readings
from trainer.policies.network import Network
from trainer.policies.protomotions import ProtoMotions
from trainer.policies.unitree import Unitree
from trainer.policies.velocity import PARTS, Velocity, VelocitySkill, gliding_table, trials_within
from trainer.tasks.skill import Skill, load_skill
from trainer.tasks.world import World

_MOST_CONFIG_BYTES = 2_000_000
# How unitree_rl_lab's exporter writes "all joints". Any other tag is refused.
_WHOLE_SLICE = re.compile(
    r"!!python/object/apply:builtins\.slice(\s*\[\s*null,\s*null,\s*null\s*\]|(\s+- null){3})"
)


def open_adapter(file: Path, config: Path) -> Adapter:
    text = read_text(config, _MOST_CONFIG_BYTES)
    text = _WHOLE_SLICE.sub(lambda found: "null" + "\n" * found[0].count("\n"), text)
    tree = parse_tree(text, lambda line: f"{config}, line {line}")
    if tree.children.keys() & {"joint_ids_map", "observations"}:
        return Unitree(tree, config, Network(file))
    if tree.children.keys() & {"policy_inputs", "_runtime"}:
        return ProtoMotions(tree, config, Network(file))
    raise InputError(
        f"{config} is not a policy's config. Name Unitree's deploy.yaml, which has joint_ids_map, "
        "or ProtoMotions' unified_pipeline.yaml, which has policy_inputs."
    )


class Policy:
    """A tracker needs a `clip`. Any other takes its trials in turn, or else just `velocity`."""

    def __init__(
        self,
        file: Path,
        config: Path,
        clip: Clip | None = None,
        velocity: Velocity | None = None,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._file, self._adapter = file, open_adapter(file, config)
        adapter = self._adapter
        settings = SkillSettings(
            character=adapter.character,
            motions=[clip] if clip else [],
            control_hz=adapter.control_hz,
            physics_hz=PHYSICS_HZ,
            senses="onboard",
        )
        if adapter.tracks:
            if velocity:
                raise InputError(f"{config} describes a motion tracker. Leave out --velocity.")
            if not clip:
                raise InputError(
                    f"{config} describes a motion tracker. Give it a motion, as in "
                    "--clip g1_motions/output_walk.csv."
                )
            skill = load_skill(settings, say)
            self.skill = replace(skill, character=adapter.drives.fitted_to(skill.character))
        elif clip:
            raise InputError(f"{config} describes a policy that sees no motion. Leave out --clip.")
        else:
            self.skill = _velocity_skill(adapter, settings, velocity)
        names, anchor = self.skill.kinematics.names, adapter.anchor
        if anchor and anchor not in names:
            raise InputError(f"{config}: the G1 has no body '{anchor}'. {suggest(anchor, names)}")
        self._sensors = Sensors(
            self.skill.perception, adapter.steps_ahead, names.index(anchor) if anchor else None
        )
        self._steps, self._course_rad = torch.zeros(0, dtype=torch.long), torch.zeros(0)

    def control(self, world: World) -> tuple[Tensor, Tensor]:
        """Joint targets [N, D] and the next memory [N, M]. It is called once a step."""
        readings = self._read(world)
        with np.errstate(all="ignore"):
            wish = self._adapter.targets(readings)
        # One that lies on the ground is beyond what any policy was trained for.
        if not np.isfinite(wish[~world.fell.numpy()]).all():
            raise InputError(
                f"{self._file} gives targets that are not finite numbers. Check its weights, and "
                "the scales in its config."
            )
        targets = torch.tensor(np.nan_to_num(wish)).float()
        return targets, torch.cat([world.seen.next_memory, targets], dim=1)

    def figures(self, episodes: Episodes, skill: Skill) -> dict[str, Any]:
        about = {"policy_format": self._adapter.format_name, "character": self._adapter.character}
        # Such a policy may ask for more torque than a motor has, and gets its limit.
        episodes = replace(episodes, effort=episodes.effort.clamp(max=1.0))
        if isinstance(skill, VelocitySkill):
            episodes = replace(episodes, pose_error_m=torch.zeros_like(episodes.pose_error_m))
            return about | all_figures(episodes, skill, gaits=1) | skill.figures(episodes)
        return about | all_figures(episodes, skill)

    def _read(self, world: World) -> Readings:
        seen, is_new = world.seen, ~world.memory.any(dim=1)
        yaw = torch.atan2(seen.facing[1], seen.facing[0])
        if len(self._steps) != len(yaw):
            self._steps, self._course_rad = torch.zeros(len(yaw), dtype=torch.long), yaw
        self._steps = torch.where(is_new, 0, self._steps + 1)
        # A robot lines its clip up once, at the start, however far it strays afterwards.
        course_rad = torch.where(is_new, yaw, self._course_rad)
        self._course_rad = course_rad + seen.reference.turn_rad_s * world.perception.step_s
        sensed = self._sensors(replace(seen, facing_error=yaw - course_rad))
        command = torch.zeros(len(PARTS), len(yaw)) if self._adapter.tracks else seen.command
        tensors = {
            "root_quat": seen.state.quat[0],
            "root_spin": sensed.root_spin,
            "anchor_quat": sensed.anchor_quat,
            "joint_pos": sensed.joint_pos,
            "joint_vel": sensed.joint_vel,
            "velocity_command": command,
            "wanted_anchor_quat": sensed.future_anchor_quat,
            "wanted_joint_pos": sensed.future_joint_pos,
            "wanted_joint_vel": sensed.future_joint_vel,
        }
        arrays = {name: each.movedim(-1, 0).double().numpy() for name, each in tensors.items()}
        return Readings(steps=self._steps.numpy(), **arrays)


def _velocity_skill(adapter: Adapter, settings: SkillSettings, velocity: Velocity | None) -> Skill:
    for name, value, (low, high) in zip(PARTS, velocity or (), adapter.ranges, strict=False):
        if not low <= value <= high:
            raise InputError(
                f"--velocity: this policy's '{name}' goes from {low:g} to {high:g}, not {value:g}."
            )
    character = adapter.drives.fitted_to(open_character(adapter.character))
    table = gliding_table(character, adapter.default_joint_pos, adapter.ranges)
    trials = {"given": velocity} if velocity else trials_within(adapter.ranges)
    return VelocitySkill(settings, character, table, ranges=adapter.ranges, trials=trials)
