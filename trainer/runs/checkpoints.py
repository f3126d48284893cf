"""Checkpoints as safetensors files, which hold data alone, each with a checksum."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from animation.errors import InputError
from animation.files.atomic import write_atomically

FORMAT_VERSION = 1
_MAY_BE_UNMEASURED = "/responses"  # which is what NaN means there
_SUFFIX = ".safetensors"
_HEADER_LENGTH_BYTES = 8


@dataclass(frozen=True)
class Checkpoint:
    step: int
    tensors: dict[str, torch.Tensor]
    state: dict[str, Any]  # JSON

    def group(self, group: str) -> dict[str, torch.Tensor]:
        """Copies of the tensors named `<group>/<name>`, by name."""
        return {
            name.removeprefix(f"{group}/"): tensor.clone()
            for name, tensor in self.tensors.items()
            if name.startswith(f"{group}/")
        }


class CheckpointStore:
    """The newest `keep` checkpoints of one behaviour, and its best."""

    def __init__(self, behavior_dir: Path, behavior: str, keep: int = 1) -> None:
        self._folder = behavior_dir
        self._behavior = behavior
        self._keep = keep
        self._best_path = self._path("best")

    def save(self, checkpoint: Checkpoint, best: bool = False) -> None:
        """Raises ValueError, and writes nothing, if any number is not finite."""
        content = _encode(checkpoint)
        # Best first: after a kill in between, no checkpoint speaks of a best that is not there.
        if best:
            write_atomically(self._best_path, content)
        write_atomically(self._path(str(checkpoint.step)), content)
        for old in self._numbered()[: -self._keep]:
            old.unlink(missing_ok=True)

    def latest(self) -> Checkpoint | None:
        """The one with the highest step, or the best if only that is left."""
        files = self.files()
        if not files:
            return None
        way_out = f"fall back to {files[-2].name}" if len(files) > 1 else "start from step 0"
        return _read(files[-1], way_out)

    def best(self) -> Checkpoint | None:
        if not self._best_path.exists():
            return None
        return _read(self._best_path, "fall back to the latest checkpoint")

    def files(self) -> list[Path]:
        """The best, and then the others from oldest to newest."""
        return [file for file in (self._best_path, *self._numbered()) if file.exists()]

    def _path(self, label: str) -> Path:
        return self._folder / f"{self._behavior}-{label}{_SUFFIX}"

    def _numbered(self) -> list[Path]:
        pattern = re.compile(rf"{re.escape(self._behavior)}-(\d+)")
        found = [(pattern.fullmatch(file.stem), file) for file in self._folder.glob(f"*{_SUFFIX}")]
        return [file for _, file in sorted((int(match[1]), file) for match, file in found if match)]


def _encode(checkpoint: Checkpoint) -> bytes:
    # Copies, because safetensors refuses views and tensors that share memory.
    tensors = {
        name: tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        for name, tensor in checkpoint.tensors.items()
    }
    for name, tensor in tensors.items():
        if not (tensor.isfinite().all() or name.endswith(_MAY_BE_UNMEASURED)):
            raise ValueError(f"'{name}' is not finite at step {checkpoint.step}; not saving it")
    record = json.dumps({"step": checkpoint.step, "state": checkpoint.state}, allow_nan=False)
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "record": record,
        "sha256": _checksum(record, tensors),
    }
    return safetensors.torch.save(tensors, metadata)


def _read(path: Path, after_deleting: str) -> Checkpoint:
    content = path.read_bytes()
    try:
        header_end = _HEADER_LENGTH_BYTES + int.from_bytes(content[:_HEADER_LENGTH_BYTES], "little")
        metadata = json.loads(content[_HEADER_LENGTH_BYTES:header_end])["__metadata__"]
        if (version := int(metadata["format_version"])) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, from a newer Footwork; this one reads "
                f"{FORMAT_VERSION}. Upgrade Footwork, or delete the file to {after_deleting}."
            )
        tensors = safetensors.torch.load(content)
        if version == FORMAT_VERSION and metadata["sha256"] == _checksum(
            metadata["record"], tensors
        ):
            record = json.loads(metadata["record"])
            return Checkpoint(record["step"], tensors, record["state"])
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError):
        pass
    raise InputError(f"The checkpoint {path} is damaged. Delete it to {after_deleting}.")


def _checksum(record: str, tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(record.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        if tensor.numel():
            digest.update(tensor.reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
