"""Checkpoints as safetensors files, which hold data alone, each with a checksum."""

import contextlib
import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from animation.errors import InputError
from animation.files.atomic import write_atomically
from animation.files.plain_json import from_json

FORMAT_VERSION = 1
_MAY_BE_UNMEASURED = "/responses"  # which is what NaN means there
_SUFFIX = ".safetensors"
_HEADER_LENGTH_BYTES = 8


@dataclass(frozen=True)
class Checkpoint:
    step: int
    tensors: dict[str, torch.Tensor]
    state: dict[str, Any]  # JSON
    path: Path | None = field(default=None, compare=False)  # that it was read from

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
        self._held: dict[Path, bytes] = {}

    def save(self, checkpoint: Checkpoint, best: bool = False) -> None:
        """Raises ValueError, and writes nothing, if any number is not finite."""
        self.hold(checkpoint, best)
        self.flush()

    def hold(self, checkpoint: Checkpoint, best: bool = False) -> None:
        """Keeps it for `flush`, in place of any that is still unwritten and not the best."""
        content = _encode(checkpoint)
        unwritten_best = content if best else self._held.get(self._best_path)
        # Best first: after a kill in between, no checkpoint speaks of a best that is not there.
        self._held = {self._best_path: unwritten_best} if unwritten_best else {}
        self._held[self._path(str(checkpoint.step))] = content

    def flush(self) -> None:
        """After an OSError, it can be called again."""
        if not self._held:
            return
        for path, content in list(self._held.items()):
            write_atomically(path, content)
            del self._held[path]
        for old in self._numbered()[: -self._keep]:
            with contextlib.suppress(OSError):  # Windows refuses while something reads it
                old.unlink()

    def latest(self) -> Checkpoint | None:
        """The one with the highest step, or the best if that is the newest."""
        files = self.files()
        if not files:
            return None
        way_out = f"fall back to {files[-2].name}" if len(files) > 1 else "start from step 0"
        latest = _read(files[-1], way_out)
        with contextlib.suppress(InputError):  # a damaged best is for `best` to name
            if (best := self.best()) and best.step > latest.step:
                return best
        return latest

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
    _check_finite(checkpoint)
    record = json.dumps({"step": checkpoint.step, "state": checkpoint.state}, allow_nan=False)
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "record": record,
        "sha256": _checksum(record, tensors),
    }
    return safetensors.torch.save(tensors, metadata)


def _check_finite(checkpoint: Checkpoint) -> None:
    for name, tensor in checkpoint.tensors.items():
        if not (tensor.isfinite().all() or name.endswith(_MAY_BE_UNMEASURED)):
            raise ValueError(f"'{name}' is not finite at step {checkpoint.step}; not saving it")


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
            record = from_json(metadata["record"])
            _check_finite(checkpoint := Checkpoint(record["step"], tensors, record["state"], path))
            if (
                type(step := checkpoint.step) is int
                and 0 <= step < 2**63
                and isinstance(checkpoint.state, dict)
            ):
                return checkpoint
    except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError):
        pass
    raise InputError(f"The checkpoint {path} is damaged. Delete it to {after_deleting}.")


def _checksum(record: str, tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(record.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        if tensor.numel():
            digest.update(tensor.reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
