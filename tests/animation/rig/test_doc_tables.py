import pytest

from benchmarks.doc_tables import write_table


def test_only_the_named_table_is_rewritten(tmp_path):
    page = tmp_path / "page.md"
    text = "Top\n<!-- table:a -->\n{}\n<!-- /table -->\n<!-- table:b -->\nkept\n<!-- /table -->\n"
    page.write_text(text.format("old"), encoding="utf-8")
    write_table(page, "a", "| 5° |\n")
    assert page.read_text(encoding="utf-8") == text.format("| 5° |")


@pytest.mark.parametrize(
    "text", ["", "<!-- table:a -->", "<!-- table:a --> <!-- table:b --> <!-- /table -->"]
)
def test_a_page_without_both_markers_is_left_alone(text, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises(ValueError, match="table:a"):
        write_table(page, "a", "new")
    assert page.read_text() == text
