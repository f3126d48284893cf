"""The manual keeps up with the product."""

import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from trainer.config.skill import SkillSettings

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def keys(model):
    for name, field in model.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from keys(kind)


def test_every_key_of_a_skill_is_documented():
    in_code_spans = " ".join(
        re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "config.md").read_text("utf-8"))
    )
    assert set(keys(SkillSettings)) <= set(re.findall(r"\w+", in_code_spans))


def test_the_manual_lists_every_page_and_the_architecture_every_package():
    manual = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    assert set(re.findall(r"\(docs/(\S+?)\)", manual)) == {page.name for page in PAGES[1:]}
    architecture = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    inits = [*ROOT.glob("env_bridge/*/__init__.py"), *ROOT.glob("trainer/*/__init__.py")]
    assert {init.parent.name for init in inits} <= set(re.findall(r"`(\w+)/`", architecture))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_tables_are_filled(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    assert not re.search(r"<!-- table:\S+ -->\s*<!-- /table -->", text)
