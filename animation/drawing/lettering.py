"""Text in the font that Pillow carries, so that a picture is the same on every machine."""

import unicodedata

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_NOT_A_CHARACTER = "\uffff"


def one_line(text: str, font: Font, width_px: float) -> str:
    """`text` as one line that `font` can draw within `width_px`, cut short if it must be.

    A letter that the font lacks loses its accents or, failing that, is spelt as its code point.
    """
    missing = bytes(font.getmask(_NOT_A_CHARACTER))
    line = ""
    for letter in unicodedata.normalize("NFC", " ".join(text.split())):
        bare = "".join(
            part
            for part in unicodedata.normalize("NFKD", letter)
            if not unicodedata.combining(part)
        )
        drawable = (
            spelling
            for spelling in (letter, "-" if unicodedata.category(letter) == "Pd" else bare)
            if all(
                part == " " or (part.isprintable() and bytes(font.getmask(part)) != missing)
                for part in spelling
            )
        )
        spelling = next(drawable, f"<U+{ord(letter):04X}>")
        if font.getlength(f"{line}{spelling}...") > width_px:
            return f"{line}..."
        line += spelling
    return line
