"""Takes a table of numbers out of a PyTorch file, without PyTorch and without unpickling.

The file is a zip archive of a bare array and a pickle that describes it. Unpickling could run any
code, so the pickle's instructions are only listed, and compared with those of a lone tensor.
"""

import lzma
import pickletools
import zipfile
import zlib
from pathlib import Path

import numpy as np

from animation.errors import InputError
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_TENSOR_BYTES, check_limit

_MAX_PICKLE_BYTES = 4096
_NUMBER_TYPES = {"torch FloatStorage": "f4", "torch DoubleStorage": "f8"}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(OSError, EOFError, KeyError, ValueError, RuntimeError, OverflowError),
)


class OtherContentError(Exception):
    """The file is whole, but holds something else than one table of real numbers."""


def read_table(path: Path) -> Array:
    """The file's one tensor [rows, columns]."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _table(path, archive)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{path} is damaged or cut short. Copy or download it again.") from None


def _table(path: Path, archive: zipfile.ZipFile) -> Array:
    members = {member.filename.partition("/")[2]: member for member in archive.infolist()}

    def read(name: str, most_bytes: int) -> bytes:
        # Only these two methods unpack no more than is asked for.
        if members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OtherContentError
        with archive.open(members[name]) as member:
            return member.read(most_bytes + 1)

    if "data.pkl" not in members or members["data.pkl"].file_size > _MAX_PICKLE_BYTES:
        raise OtherContentError
    steps = list(pickletools.genops(read("data.pkl", _MAX_PICKLE_BYTES)))
    names, texts = (
        [str(value) for step, value, _ in steps if step.name == kind]
        for kind in ("GLOBAL", "BINUNICODE")
    )
    sizes = [int(str(value)) for step, value, _ in steps if step.name.startswith("BININT")]
    is_tensor = names[::2] == ["torch._utils _rebuild_tensor_v2", "collections OrderedDict"]
    if not is_tensor or names[1] not in _NUMBER_TYPES or (len(texts), len(sizes)) != (3, 6):
        raise OtherContentError

    is_big_endian = "byteorder" in members and read("byteorder", 8) == b"big"
    number = np.dtype("<>"[is_big_endian] + _NUMBER_TYPES[names[1]])
    count, offset, rows, columns, row_step, column_step = sizes
    size_bytes = max(count, rows * columns) * number.itemsize
    check_limit(path, size_bytes, MAX_TENSOR_BYTES, "bytes of numbers")
    content = read(f"data/{texts[1]}", size_bytes)
    if len(content) != count * number.itemsize or min(sizes) < 0:
        raise ValueError
    # A slice of a tensor is saved with all of the whole one's numbers. NumPy checks the bounds.
    strides = row_step * number.itemsize, column_step * number.itemsize
    table = np.ndarray((rows, columns), number, content, offset * number.itemsize, strides)
    with np.errstate(invalid="ignore"):
        return table.astype(np.float64)
