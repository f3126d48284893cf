"""Finds a character by its built-in name or its file."""

from pathlib import Path

from ruamel.yaml import YAML

from animation.characters.description import Character
from animation.files.text import read_text


def load_character(name_or_file: str) -> Character:
    built_in = Path(__file__).with_name("humanoid.yaml")
    path = built_in if name_or_file == "humanoid" else Path(name_or_file)
    return Character.model_validate(YAML(typ="safe").load(read_text(path)))
