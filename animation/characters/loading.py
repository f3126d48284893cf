"""Finds a character by its built-in name or its file."""

from pathlib import Path

from animation.characters.description import Character
from animation.errors import InputError, suggest
from animation.files.validation import load_model


def load_character(name_or_file: str) -> Character:
    """A built-in character, such as "humanoid", or the one in a YAML or JSON file."""
    built_in = {file.stem: file for file in Path(__file__).parent.glob("*.yaml")}
    path = built_in.get(name_or_file, Path(name_or_file))
    if not path.suffix and not path.is_file():
        raise InputError(
            f"'{name_or_file}' is neither a file nor a built-in character. "
            + suggest(name_or_file, built_in)
        )
    return load_model(path, Character)
