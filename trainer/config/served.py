"""The part of a config that `footwork serve` uses. The rest is the other trainer's."""

from pydantic import BaseModel

from animation.errors import InputError
from animation.files.tree import Tree
from animation.files.validation import refuse, validate
from env_bridge.editor.protocol import EDITORS
from trainer.config.settings import FileName
from trainer.config.skill import SkillSettings
from trainer.config.support import unknown_engines


class _Behavior(BaseModel):
    skill: SkillSettings | None = None


class _Config(BaseModel):
    behaviors: dict[FileName, _Behavior] = {}


def skill_to_serve(tree: Tree) -> tuple[str, SkillSettings]:
    """The behaviour's name and its skill, from `loading.merged_tree`."""
    refuse(tree, list(unknown_engines(tree)))
    behaviors = validate(tree, _Config).behaviors
    skills = [(name, behavior.skill) for name, behavior in behaviors.items() if behavior.skill]
    if len(skills) != 1:
        raise InputError(
            f"{tree.origin_of(('behaviors',))}: to be served, exactly one behaviour must have a "
            f"'skill:' block, as in configs/walk.yaml, and here {len(skills)} do."
        )
    ((name, skill),) = skills
    if skill.engine in EDITORS:
        key = ("behaviors", name, "skill", "engine")
        refuse(tree, [(key, "an editor's ragdolls cannot be served to ML-Agents. Use mujoco.")])
    if skill.coach:
        key = ("behaviors", name, "skill", "coach")
        refuse(tree, [(key, "only joint targets can be served. Remove it, and name the motions.")])
    return name, skill
