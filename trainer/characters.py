"""The one way from what a user names to a character."""

from collections.abc import Mapping
from dataclasses import replace

from animation.catalogue import locate
from animation.characters.description import Character
from animation.characters.loading import MODEL_SUFFIXES, load_character
from animation.errors import InputError
from animation.ragdolls.deepmimic import read_deepmimic_character
from animation.ragdolls.rigging import Rig, rig_character
from animation.ragdolls.sizing import FINE_DIGITS, rounded, sized
from animation.readers.deepmimic_files import kind_of
from animation.readers.formats import read_model

_MJCF_SUFFIXES = (".xml", ".mjcf")


def open_character(name_or_file: str) -> Character:
    """A built-in name, a catalogue name, a description, MJCF or DeepMimic, or a model to rig."""
    return open_rig(name_or_file).character


def open_rig(
    name_or_file: str,
    height_m: float | None = None,
    mass_kg: float | None = None,
    bones: Mapping[str, str] | None = None,
) -> Rig:
    """As `open_character`, with what was inferred, and at another size if one is given."""
    path = locate(name_or_file)
    if path.suffix.lower() in MODEL_SUFFIXES:
        return rig_character(read_model(path), height_m, mass_kg, bones)
    if bones:
        raise InputError(f"'{name_or_file}' has its bodies already, so leave --bone out.")
    if path.suffix.lower() in _MJCF_SUFFIXES:
        from env_bridge.embedded.mjcf import read_mjcf

        rig = read_mjcf(path)
    elif kind_of(path):
        rig = read_deepmimic_character(name_or_file)
    else:
        rig = Rig(load_character(str(path)))
    if height_m or mass_kg:
        character = rounded(sized(rig.character, height_m, mass_kg), FINE_DIGITS)
        return replace(rig, character=character)
    return rig
