import pytest

from animation.errors import InputError
from animation.files.text import read_text

TEXT = "name: Zoë\nheight: 1.75\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_encodings_read_alike(tmp_path, encoding, mark):
    (tmp_path / "file").write_bytes((mark + TEXT).encode(encoding))
    assert read_text(tmp_path / "file") == TEXT


@pytest.mark.parametrize("newline", ["\r\n", "\r", "\r\r\n"])
def test_windows_text_with_any_newline(tmp_path, newline):
    (tmp_path / "file").write_bytes(TEXT.replace("\n", newline).encode("cp1252"))
    assert read_text(tmp_path / "file") == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (TEXT.encode("utf-16")[:-1], "damaged"),
    ],
)
def test_unusable_content_is_refused(tmp_path, content, cause):
    (tmp_path / "clip.bvh").write_bytes(content)
    with pytest.raises(InputError, match=rf"clip\.bvh .*{cause}"):
        read_text(tmp_path / "clip.bvh")


def test_missing_files_and_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "nothing")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)
