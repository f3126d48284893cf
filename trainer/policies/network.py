"""Somebody else's ONNX file. It may keep its weights in other files, in its own folder."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from animation.errors import InputError
from animation.files.text import read_bytes
from animation.geometry.quaternions import Array
from trainer.brain.onnx_files import open_session, tensors_in

_MOST_WEIGHT_BYTES = 1_500_000_000  # a model in memory must stay under protobuf's 2 GB


class Network:
    def __init__(self, path: Path) -> None:
        self.path = path
        damaged = InputError(f"{path} is damaged, or is not an ONNX file. Export it again.")
        try:
            model = onnx.load_from_string(read_bytes(path))
        except DecodeError:
            raise damaged from None
        if not model.graph.node or not model.graph.output:
            raise damaged
        _take_in_weights(model, path)
        try:
            self._session = open_session(model.SerializeToString())
        except Exception as error:  # its errors share no narrower base class
            raise InputError(f"ONNX Runtime cannot load {path}: {error}") from None
        self.output_names = [output.name for output in self._session.get_outputs()]
        self._shapes = {each.name: each.shape for each in self._session.get_inputs()}

    def check(self, inputs: Mapping[str, int], outputs: Mapping[str, int], config: Path) -> None:
        """Refuses unless it takes and gives so many numbers, by name, as `config` describes."""
        way_out = "Name the config that was exported with this policy."
        for name in (*self._shapes, *inputs):
            if name not in inputs or name not in self._shapes:
                raise InputError(
                    f"{self.path} takes the inputs {_listed(self._shapes)}, but {config} "
                    f"describes {_listed(inputs)}: '{name}' is not in both. {way_out}"
                )
            shape = self._shapes[name]
            if all(isinstance(size, int) for size in shape[1:]):
                taken = math.prod(size for size in shape if isinstance(size, int))
                if taken != inputs[name]:
                    raise InputError(
                        f"{self.path} takes {taken} numbers in '{name}', but {config} describes "
                        f"{inputs[name]}. {way_out}"
                    )
        for name in outputs:
            if name not in self.output_names:
                raise InputError(
                    f"{self.path} has no output '{name}', only {_listed(self.output_names)}. "
                    + way_out
                )
        trial = self({name: np.zeros((1, size)) for name, size in inputs.items()}, list(outputs))
        for name, size in outputs.items():
            if trial[name].size != size:
                raise InputError(
                    f"{self.path} gives {trial[name].size} numbers in '{name}', but {config} "
                    f"describes {size}. {way_out}"
                )

    def reshape(self, name: str, shape: list[int]) -> None:
        """Fills in the sizes that the file leaves open, after the batch."""
        if name in self._shapes and len(own := self._shapes[name]) == len(shape):
            pairs = zip(own, shape, strict=True)
            self._shapes[name] = [size if isinstance(size, int) else told for size, told in pairs]

    def __call__(self, inputs: Mapping[str, Array], outputs: list[str]) -> dict[str, Array]:
        """From each [N, ...] to each [N, size]. One at a time: most exports have a batch of 1."""
        results = []
        try:
            for rows in zip(*inputs.values(), strict=True):
                feed = {n: self._shaped(n, row) for n, row in zip(inputs, rows, strict=True)}
                results.append([np.ravel(each) for each in self._session.run(outputs, feed)])
        except Exception as error:  # likewise
            raise InputError(f"ONNX Runtime cannot run {self.path}: {error}") from None
        columns = zip(outputs, zip(*results, strict=True), strict=True)
        return {name: np.array(column, float) for name, column in columns}

    def _shaped(self, name: str, row: Array) -> NDArray[np.float32]:
        leading = [size if isinstance(size, int) else 1 for size in self._shapes[name][:-1]]
        return row.astype(np.float32, order="C").reshape(*leading, -1)


def _take_in_weights(model: onnx.ModelProto, path: Path) -> None:
    """So that ONNX Runtime is left no file to open."""
    folder, total = path.parent.resolve(), 0
    for tensor in tensors_in(model):
        if tensor.data_location != onnx.TensorProto.EXTERNAL:
            continue
        where = {entry.key: entry.value for entry in tensor.external_data}
        name = where.get("location", "")
        if "\0" in name or set(name.removeprefix("./")) & set("/\\:"):
            raise _elsewhere(path, name)
        if (file := (folder / name).resolve()).parent != folder:
            raise _elsewhere(path, name)
        if not file.is_file():
            raise InputError(f"{path} keeps its weights in '{name}'. Put that file beside it.")
        size = file.stat().st_size
        try:
            offset = int(where.get("offset", 0))
            length = int(where.get("length", size - offset))
        except ValueError:
            offset = length = -1
        if not 0 <= offset <= offset + length <= size:
            raise InputError(f"{file} is cut off, or does not go with {path}. Copy both again.")
        if (total := total + length) > _MOST_WEIGHT_BYTES:
            raise InputError(f"{path} has over {_MOST_WEIGHT_BYTES:,} bytes of weights: too many.")
        with file.open("rb") as weights:
            weights.seek(offset)
            tensor.raw_data = weights.read(length)
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]


def _elsewhere(path: Path, name: str) -> InputError:
    return InputError(
        f"{path} points at {name!r}, which is not a file in its own folder. Export it again as "
        "one file, or with its weights beside it."
    )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"
