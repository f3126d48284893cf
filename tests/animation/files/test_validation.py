import json
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict, Field

from animation.errors import InputError
from animation.files.parsing import parse_tree
from animation.files.validation import load_model, validate


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Wheel(Strict):
    grip: float = Field(default=1.0, gt=0.0, le=2.0)
    tread: Literal["slick", "knobbly"] = "slick"


class Cart(Strict):
    format_version: Literal[1] = 1
    name: str = ""
    steps: int = 0
    rate: float = 0.0
    brakes: bool = False
    sizes: int | list[int] = 1
    spare: Wheel = Wheel()
    trailer: Wheel | None = None
    wheels: list[Wheel] = Field(default_factory=list)


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "cart.yaml").write_text(text, encoding="utf-8")
        return load_model(tmp_path / "cart.yaml", Cart)

    return load


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rate: 3e-4", Cart(rate=0.0003)),
        ("steps: 5e7", Cart(steps=50_000_000)),
        ("steps: 3.0e6", Cart(steps=3_000_000)),
        ("steps: '5e7'", Cart(steps=50_000_000)),
        ("steps: 1_000", Cart(steps=1000)),
        ("steps: 010", Cart(steps=10)),
        ("name: 07_01", Cart(name="07_01")),
        ("name: 2026-01-02", Cart(name="2026-01-02")),
        ("name: no", Cart(name="no")),
        ("brakes: yes", Cart(brakes=True)),
        ("steps: 3\t# three\n\t\nrate: 1\t", Cart(steps=3, rate=1)),
        ("spare:\n\xa0\xa0grip:\xa02", Cart(spare=Wheel(grip=2))),
        ("name: a\xa0b\nsteps: \u22123", Cart(name="a\xa0b", steps=-3)),
        ("trailer:\n  # grip: 2", Cart(trailer=Wheel())),
        ("trailer: null", Cart()),
        (json.dumps({"name": "🦶"}), Cart(name="🦶")),
        (
            "spare: &w {grip: 2, tread: knobbly}\nwheels:\n- <<: *w\n  grip: 0.5",
            Cart(spare=Wheel(grip=2, tread="knobbly"), wheels=[Wheel(grip=0.5, tread="knobbly")]),
        ),
        (json.dumps({"spare": {"grip": 1e-5}}, indent="\t"), Cart(spare=Wheel(grip=1e-5))),
    ],
)
def test_values_are_read_as_meant(load, text, expected):
    assert load(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: 1\nspare:\n  gripp: 1", "line 3: spare.gripp: unknown key. Did you mean 'grip'?"),
        (
            "wheels:\n- {}\n- grip: 3",
            "line 3: wheels[1].grip: must be above 0 and at most 2, not 3",
        ),
        ("spare:\ngrip: 1", "line 2: grip: unknown key. It belongs under spare."),
        ("spare:\n  steps: 1", "line 2: spare.steps: unknown key. It belongs at the top level."),
        ("spare: {tread: SLIK}", "'SLIK' is not a choice. Did you mean 'slick'?"),
        ("steps: true", "line 1: steps: must be a number, not true"),
        ("sizes: [1, true]", "line 1: sizes[1]: must be a number, not true"),
        ("sizes: [1, x]", "line 1: sizes[1]: must be a whole number, not 'x'"),
        ("steps: 1.5", "must be a whole number, not 1.5"),
        ("steps:", "must be a whole number, not empty"),
        ("rate: .nan", "must be a finite number"),
        ("rate: 0,5", "with no comma"),
        ("wheels: slick", "must be a list"),
        ("- 1", "line 1: must be a block"),
        ("format_version: 2\nwings: 2", "line 1: format_version 2 comes from a newer Footwork"),
        ("spare:\n\tgrip: 1", "line 2: YAML does not allow a tab"),
        ("steps: 1\nrate: 1\nsteps: 2", "line 3: 'steps' is already set on line 1"),
        ("spare:\n    grip: 1\n  tread: slick", "line 3: this line does not fit"),
        ("steps: 1\n  rate: 1", "line 2: this line does not fit"),
        ("steps: 1\nrate:1\nname: a", "line 2: write this line as 'key: value'"),
        ("sizes: [1, 2\nrate: 1", "line 1: a bracket here is not closed"),
        ("name: 'a\nrate: 1", "line 1: a quote opens here"),
        ('name: "C:\\Users\\me"', "line 1: a backslash"),
        ("steps: 1\n---\nsteps: 2", "line 2: a second document"),
        ("name: !!python/name:len", "line 1: the tag 'python/name:len' is not supported"),
        ("wheels: &loop [*loop]", "aliases"),
        pytest.param("sizes:\n" + "- " * 2000, "nested too deeply", id="deep"),
    ],
)
def test_errors_give_the_line_the_key_and_the_way_out(load, text, message):
    with pytest.raises(InputError, match=r"cart\.yaml, line") as raised:
        load(text)
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_an_alias_bomb_is_refused_before_it_expands(load):
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(12)]
    with pytest.raises(InputError, match="aliases"):
        load("\n".join(["a0: &a0 x", *lines]))


def test_every_problem_is_listed(load):
    with pytest.raises(InputError, match=r"(?s)line 1: steps.*line 2: rate"):
        load("steps: x\nrate: y")


PIECES = ["spare", "grip", "steps", "sizes", "wheels", "name", ": ", "\n", "  ", "- ", "1", "e9"]
PIECES += ["true", "&a ", "*a", "<<", "!!int ", "%YAML ", *"[]{},'\"\t?|#.\\\x85"]


@settings(deadline=None, max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_a_model_or_a_message_with_a_line(text):
    try:
        validate(parse_tree(text, "line {}".format), Cart)
    except InputError as error:
        assert str(error).startswith("line ")
