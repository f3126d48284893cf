"""Text files in whatever encoding an editor or a shell saved them."""

import codecs
import re
from pathlib import Path

from animation.errors import InputError

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# With no mark, a wide encoding shows in where a leading ASCII character has its zero bytes.
_WIDE_OPENINGS = (
    (rb"\0\0\0[^\0]", "utf-32-be"),
    (rb"[^\0]\0\0\0", "utf-32-le"),
    (rb"\0[^\0]", "utf-16-be"),
    (rb"[^\0]\0", "utf-16-le"),
)
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0e-\x1f]")
_DOS_END_OF_FILE = "\x1a"


def read_bytes(path: Path) -> bytes:
    """The content of a file that the user named, which must not be empty."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file inside it.")
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if not content:
        raise InputError(f"{path} is empty. Save or export it again.")
    return content


def read_text(path: Path) -> str:
    """The text of a file, with no byte-order mark and with every line ending as a line feed."""
    text = _decode(read_bytes(path))
    if text is None or _CONTROL_CHARACTER.search(text := text.rstrip(_DOS_END_OF_FILE)):
        raise InputError(f"{path} is not a text file, or is damaged. Save or export it again.")
    text = re.sub("\r*\n|\r", "\n", text).lstrip("\ufeff")
    if not text.strip():
        raise InputError(f"{path} is empty. Save or export it again.")
    return text


def _decode(content: bytes) -> str | None:
    declared = [name for mark, name in _BYTE_ORDER_MARKS if content.startswith(mark)]
    wide = [name for opening, name in _WIDE_OPENINGS if re.match(opening, content)]
    for encoding in declared[:1] or wide[:1] or ["utf-8", "cp1252"]:
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
