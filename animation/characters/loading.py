"""Finds a character by its built-in name or its file."""

from pathlib import Path

from animation.characters.description import Character
from animation.characters.g1 import ROBOTS, load_g1
from animation.errors import InputError, suggest
from animation.files.validation import load_model

MODEL_SUFFIXES = (".fbx", ".glb", ".gltf", ".bvh")


def load_character(name_or_file: str) -> Character:
    """A built-in character, such as "humanoid"; a YAML or JSON description; or a model, rigged."""
    if name_or_file in ROBOTS:
        return load_g1(name_or_file)
    built_in = {file.stem: file for file in Path(__file__).parent.glob("*.yaml")}
    path = built_in.get(name_or_file, Path(name_or_file))
    if not path.suffix and not path.is_file():
        raise InputError(
            f"'{name_or_file}' is neither a file nor a built-in character. "
            + suggest(name_or_file, [*built_in, *ROBOTS])
        )
    if path.suffix.lower() in MODEL_SUFFIXES:
        # The readers and the rigger are slow to import, and most characters need neither.
        from animation.ragdolls.rigging import rig_character
        from animation.readers.formats import read_model

        return rig_character(read_model(path)).character
    character = load_model(path, Character)
    if character.model is None:
        return character
    model = path.parent / character.model.replace("\\", "/")
    return character.model_copy(update={"model": str(model.resolve())})
