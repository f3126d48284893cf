"""The props that an editor can build: one free ball, and one hoop for it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from animation.characters.description import Box
from env_bridge.engine import Prop

# Each key that a setup may gain, and the feature that the editor's hello must list for it.
_FEATURES = {"free_ball": "ball", "hoop": "hoop"}


def is_court(props: Sequence[Prop]) -> bool:
    """Whether an editor can build all of these."""
    balls, hoops = sum(bool(prop.ball) for prop in props), sum(bool(prop.hoop) for prop in props)
    return balls + hoops == len(props) and hoops <= balls <= 1


def features_for(props: Sequence[Prop]) -> list[str]:
    """What an editor's hello must list. An older one would fly a football with no air."""
    has_football = any(prop.ball and not prop.ball.is_plain for prop in props)
    return [_FEATURES[key] for key in describe_court(props)] + ["football"] * has_football


def describe_court(props: Sequence[Prop]) -> dict[str, Any]:
    """What they add to a setup."""
    fields: dict[str, Any] = {}
    for prop in props:
        if prop.ball:
            fields["free_ball"] = prop.ball.model_dump(mode="json")
        elif prop.hoop:
            assert isinstance(prop.shape, Box)
            fields["hoop"] = asdict(prop.hoop) | {
                "position_m": prop.position_m,
                "board_centre_m": prop.shape.centre_m,
                "board_size_m": prop.shape.size_m,
            }
    return fields
