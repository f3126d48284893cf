import pytest
from PIL import ImageFont

from animation.drawing.lettering import one_line

FONT = ImageFont.load_default(20)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"C:\clips\{walk} 100% $x$ <b>", r"C:\clips\{walk} 100% $x$ <b>"),
        ("two\r\nlines\there", "two lines here"),
        ("Dvo\u0159ak \u2013 run", "Dvorak - run"),
        ("\u6b69 \x00 \udc80", "<U+6B69> <U+0000> <U+DC80>"),
    ],
)
def test_any_text_can_be_read(text, expected):
    assert one_line(text, FONT, 1000) == expected


def test_a_long_line_is_cut_to_fit():
    line = one_line("walk " * 100, FONT, 200)
    assert line.startswith("walk walk")
    assert line.endswith("...")
    assert FONT.getlength(line) <= 200
