import json

import pytest

from animation.characters.loading import load_character
from animation.errors import InputError

POGO = """\
name: pogo
feet: [foot]
bodies:
  - name: top
    mass_kg: 5
    shapes: [{kind: sphere, radius_m: 0.1}]
  - name: foot
    parent: top
    mass_kg: 1
    shapes: [{kind: box, size_m: [0.1, 0.1, 0.5]}]
    joint:
      kind: hinge
      axis: [0, 1, 0]
      range_deg: [[-10, 10]]
      stiffness_nm_rad: 1e2
      damping_nms_rad: 5
      torque_limit_nm: 50
"""


def test_a_character_saved_as_json_equals_the_built_in_one(tmp_path):
    humanoid = load_character("humanoid")
    file = tmp_path / "character.JSON"
    file.write_text(json.dumps(humanoid.model_dump(), indent="\t"), encoding="utf-16")
    assert load_character(str(file)) == humanoid


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'humanoid'"):
        load_character("humanod")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("radius_m", "radius", "line 6: bodies[0].shapes[0].radius: unknown key. Did you mean 'r"),
        ("kind: box", "kind: boks", "line 10: bodies[1].shapes[0]: 'boks' is not a choice"),
        ("kind: box, ", "", "line 10: bodies[1].shapes[0]: needs the key 'kind'"),
        ("0.1, 0.5]", "0.1, -1]", "line 10: bodies[1].shapes[0].size_m[2]: must be above 0"),
        ("    mass_kg: 1\n", "", "line 7: bodies[1].mass_kg: is missing"),
        ("      axis: [0, 1, 0]\n", "", "line 11: bodies[1].joint: a hinge needs an axis"),
        ("parent: top", "parent: tpo", "Did you mean 'top'?"),
        ("name: pogo", "format_version: 7", "format_version 7 comes from a newer Footwork"),
    ],
)
def test_a_faulty_description_gets_one_plain_message(tmp_path, right, wrong, message):
    (tmp_path / "pogo.yaml").write_text(POGO.replace(right, wrong))
    with pytest.raises(InputError) as raised:
        load_character(str(tmp_path / "pogo.yaml"))
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)
