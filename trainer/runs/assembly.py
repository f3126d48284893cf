"""Puts together a brain that ships as weights alone, from those, its recipe and its data.

A brain embeds its character and its motions, and Footwork passes on nobody else's.
"""

import functools
import hashlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

import animation
import env_bridge
import trainer
from animation.catalogue import in_catalogue
from animation.characters import g1
from animation.errors import InputError
from trainer.config.behavior import BehaviorSettings
from trainer.config.loading import load_config
from trainer.config.skill import SkillSettings
from trainer.runs.folder import CHARACTER_FILE

if TYPE_CHECKING:
    from trainer.tasks.skill import Skill

BRAIN_FILE, RECIPE_FILE, WEIGHTS_FILE = "brain.onnx", "recipe.yaml", "weights.safetensors"
_CODE_SUFFIXES = (".py", ".yaml", ".json")


def outside_sources(settings: SkillSettings) -> list[str]:
    """The files and catalogue names among its character and motions: all that is not built in."""
    if settings.coach:
        return [settings.coach.skills_from]
    character = g1.MODEL_FILE if settings.character in g1.ROBOTS else settings.character
    names = [character, *(clip.file for clip in settings.clip_entries())]
    return [name for name in names if Path(name).suffix or Path(name).is_file()]


def read_recipe(recipe: Path) -> tuple[BehaviorSettings, SkillSettings]:
    behaviors = list(load_config(recipe).behaviors.values())
    if len(behaviors) != 1 or behaviors[0].skill is None:
        raise InputError(f"{recipe} has no 'skill:' block. Put back the recipe of these weights.")
    return behaviors[0], behaviors[0].skill


def assembled_brain(folder: Path) -> Path:
    """The whole brain of a folder that holds `WEIGHTS_FILE`, in the user's cache."""
    behavior, settings = read_recipe(folder / RECIPE_FILE)
    made_from = [_code_digest(), *((folder / f).read_bytes() for f in (RECIPE_FILE, WEIGHTS_FILE))]
    skill = None
    # The catalogue, which counts as code, pins its files. Others may have changed, or those
    # that they refer to, so they are known by what they load as.
    if any(Path(name).is_file() or not in_catalogue(name) for name in outside_sources(settings)):
        from trainer.tasks.storing import skill_to_text

        skill = _load(settings)
        made_from.append(skill_to_text(skill).encode())
    if settings.coach:
        from trainer.tasks.coaching import player_path

        made_from.append(player_path(settings).read_bytes())
    key = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in made_from)).hexdigest()
    name = folder.resolve().name
    brain = platformdirs.user_cache_path("footwork") / "brains" / key[:16] / name / BRAIN_FILE
    if not (brain.is_file() and brain.with_name(CHARACTER_FILE).is_file()):
        print(f"Putting '{name}' together from its weights and its data, once.", file=sys.stderr)
        _assemble(folder, behavior, skill or _load(settings), brain)
    return brain


def _load(settings: SkillSettings) -> "Skill":
    from trainer.tasks.skill import load_skill
    from trainer.tasks.storing import as_stored

    return as_stored(load_skill(settings))


def _assemble(folder: Path, behavior: BehaviorSettings, skill: "Skill", path: Path) -> None:
    from trainer.brain.brain import layer_sizes_of
    from trainer.evaluation.brain_file import write_brain
    from trainer.runs.skins import write_skin
    from trainer.runs.weights import read_weights
    from trainer.tasks.coaching import bring_in_player

    weights = read_weights(folder / WEIGHTS_FILE)
    sizes = layer_sizes_of(weights)  # not the recipe's, which could be any size
    brain = skill.make_brain(sizes)
    bring_in_player(brain, skill.settings)
    shapes = {name: values.shape for name, values in brain.state_dict().items()}
    # The normaliser's running sums serve only training, and are not stored.
    needed = {*dict(brain.actor.named_parameters("actor")), *weights}
    needed |= {"normaliser.mean", "normaliser.scale"}
    fits = all(name in weights and weights[name].shape == shapes.get(name) for name in needed)
    if not fits or sizes != behavior.network_settings.layer_sizes():
        raise InputError(
            f"{folder / WEIGHTS_FILE} does not fit the network that {RECIPE_FILE} describes. Put "
            f"back the recipe that it was trained with, or train anew: mlagents-learn "
            f'"{folder / RECIPE_FILE}".'
        )
    brain.load_state_dict(weights, strict=False)
    if skill.skin:
        write_skin(skill.skin, skill.character, path.parent)
    write_brain(brain, skill, path)


@functools.cache
def _code_digest() -> bytes:
    """Stands for Footwork's version, whose number stays the same from one commit to the next."""
    digest = hashlib.sha256()
    for package in (animation, env_bridge, trainer):
        for file in sorted(Path(package.__path__[0]).rglob("*")):
            if file.suffix in _CODE_SUFFIXES:
                digest.update(file.read_bytes())
    return digest.digest()
