"""What travels to a worker and back, with no file on either side."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Self

import safetensors.torch
import torch
from torch import Tensor

from animation.characters.skin import Skin
from trainer.config.skill import SkillSettings
from trainer.learning.networks import Moments
from trainer.tasks.practice import Outcome
from trainer.tasks.skill import Skill
from trainer.tasks.storing import skill_from_text, skill_to_text
from trainer.training.rollouts import Rollout

if TYPE_CHECKING:
    from env_bridge.splats.scene import Scene

Groups = dict[str, dict[str, Tensor]]


@dataclass(frozen=True)
class PackedSkill:
    """Its stored text, and what storing leaves out."""

    text: str
    settings: SkillSettings
    skin: Skin | None = None
    ground: "Scene | None" = None

    @classmethod
    def for_practice(cls, skill: Skill) -> Self:
        """Of a captured scene only the ground collides, so the splats stay at home."""
        ground = skill.scene and replace(skill.scene, splats=skill.scene.splats[:1])
        return cls(skill_to_text(skill), skill.settings, ground=ground)

    def unpacked(self) -> Skill:
        skill = replace(skill_from_text(self.text), settings=self.settings, skin=self.skin)
        if self.ground:
            vars(skill)["scene"] = self.ground
        return skill


def to_bytes(groups: Groups) -> bytes:
    # Copies, because safetensors refuses tensors that share memory, as a network's do.
    return safetensors.torch.save(
        {
            f"{group}/{name}": tensor.detach().clone(memory_format=torch.contiguous_format)
            for group, tensors in groups.items()
            for name, tensor in tensors.items()
        }
    )


def from_bytes(content: bytes) -> Groups:
    groups: Groups = {}
    for key, tensor in safetensors.torch.load(content).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor
    return groups


def groups_of(rollout: Rollout) -> Groups:
    own = {field.name: getattr(rollout, field.name) for field in fields(rollout)}
    outcome, moments = vars(own.pop("outcome")), vars(own.pop("moments"))
    moments = {name: torch.as_tensor(value) for name, value in moments.items()}
    return {"rollout": own, "outcome": outcome, "moments": moments}


def rollout_of(groups: Groups, input_dtype: torch.dtype) -> Rollout:
    own, moments = groups["rollout"], groups["moments"]
    return Rollout(
        **own | {"inputs": own["inputs"].to(input_dtype)},
        outcome=Outcome(**groups["outcome"]),
        moments=Moments(int(moments["count"]), moments["mean"], moments["variance"]),
    )
