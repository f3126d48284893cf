"""How big a model is meant to be, and characters of a given height and mass."""

from typing import Any

import numpy as np

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.sizing import at_height

_UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254}
_UNITS_M |= {"decimetres": 0.1}
_ADULT_M = 1.75
FINE_DIGITS = 5  # for a character whose numbers someone chose
_RESIZE = "'footwork rig' takes --height, and the other commands --character-height"


def likely_unit_m(
    size: float, stated_m: float | None, is_figure: bool, is_bare: bool, notes: list[str]
) -> float:
    """Metres in a unit of a file whose character is `size` units at its longest."""
    # A bare figure is a capture of a person. A model may be a gnome, a giant or a dragon.
    least_m, most_m = ((1.0, 2.4) if is_bare else (0.25, 5.0)) if is_figure else (0.1, 20.0)
    if stated_m and least_m <= size * stated_m <= most_m:
        if is_figure and size * stated_m > 2.5:
            notes.append(f"By the file's units it is a giant. If that is wrong: {_RESIZE}.")
        return stated_m
    name = min(_UNITS_M, key=lambda name: abs(np.log(size * _UNITS_M[name] / _ADULT_M)))
    unit_m, meaning = _UNITS_M[name], f"its unit was taken to be {name}"
    if is_figure and abs(np.log(size * unit_m / _ADULT_M)) > 0.2:
        unit_m, meaning = _ADULT_M / size, f"it was made {_ADULT_M} m tall"
    cause = (
        f"By the file's units it would measure {size * stated_m:.3g} m"
        if stated_m
        else "The file states no unit"
    )
    notes.append(f"{cause}, so {meaning}. If that is wrong: {_RESIZE}.")
    return unit_m


def sized(character: Character, height_m: float | None, mass_kg: float | None) -> Character:
    """A copy of that height and mass, with drives to match. What is None follows from the rest."""
    character = at_height(character, height_m)
    if not mass_kg:
        return character
    factor = mass_kg / sum(body.mass_kg for body in character.bodies)
    described = character.model_dump()
    described["added_inertia_kg_m2"] *= factor
    for body in described["bodies"]:
        body["mass_kg"] *= factor
        if stated := body.get("inertia"):
            stated["moments_kg_m2"] = [factor * moment for moment in stated["moments_kg_m2"]]
        for key in ("stiffness_nm_rad", "damping_nms_rad", "torque_limit_nm", "armature_kg_m2"):
            if key in (body["joint"] or {}):
                body["joint"][key] *= factor
    return Character.model_validate(described)


def rounded(character: Character, digits: int = 3) -> Character:
    """A copy in numbers that a person can read: with 3 digits, an adult is in millimetres."""
    length_decimals = digits - int(np.floor(np.log10(Kinematics(character).height_m)))
    decimals = {"axis": digits + 1, "rotation": digits + 3, "range_deg": digits - 2}

    def round_all(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: round_all(inner, name) for name, inner in value.items()}
        if isinstance(value, tuple):
            return tuple(round_all(inner, key) for inner in value)
        if not isinstance(value, float):
            return value
        places = length_decimals if key.endswith("_m") else decimals.get(key)
        # In two steps, so that mirrored values a hair apart cannot fall either side of a half.
        value = float(f"{value:.9g}")
        if places is None or (key in ("radius_m", "size_m") and not round(value, places)):
            return float(f"{value:.{digits}g}")
        return round(value, places) + 0.0

    return Character.model_validate(round_all(character.model_dump(), ""))
