import pytest
from pydantic import ValidationError

from animation.characters.description import Character


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        (("bodies", 0, "parent"), "leg", "is the root"),
        (("bodies", 0, "rotation"), [0, 0, 0, 1], "cannot have a rotation"),
        (("bodies", 3, "name"), "leg", "two bodies are named 'leg'"),
        (("bodies", 1, "parent"), "claw", "listed before it"),
        (("bodies", 1, "parent"), None, "needs a parent"),
        (("bodies", 1, "mass_kg"), 0, "greater than 0"),
        (("bodies", 1, "position_m"), [0, 0, float("nan")], "finite"),
        (("bodies", 1, "rotation"), [1, 1, 0, 0], "length 1"),
        (("bodies", 1, "shapes", 0, "to_m"), [0, 0, 0], "ends must differ"),
        (("bodies", 1, "joint", "axis"), [0, 1, 0], "has no axis"),
        (("bodies", 1, "joint", "range_deg"), [[-1, 1]], "needs 3"),
        (("bodies", 2, "joint", "axis"), [0, 0, 0], "needs an axis"),
        (("bodies", 2, "joint", "range_deg"), [[10, -10]], "low < high"),
        (("feet",), ["clew"], "no body named 'clew'.*claw"),
        (("colour",), "red", "Extra inputs"),
        (("format_version",), 2, "format_version"),
    ],
)
def test_a_mistake_is_named(described, path, value, complaint):
    part = described
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(ValidationError, match=complaint):
        Character.model_validate(described)


def test_a_statue_is_refused(described):
    for body in described["bodies"]:
        body.pop("joint", None)
    with pytest.raises(ValidationError, match="at least one joint"):
        Character.model_validate(described)


def test_json_keeps_everything(oddity):
    assert Character.model_validate_json(oddity.model_dump_json()) == oddity


def test_strength_scales_the_torque_limits_alone(oddity, described):
    for body in described["bodies"][1:3]:
        body["joint"]["torque_limit_nm"] = 7.5
    assert oddity.with_drives(1.5) == Character.model_validate(described)
