"""A brain's network alone, with none of the motion or the character that it was trained on."""

import hashlib
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from animation.errors import InputError
from animation.files.atomic import write_atomically
from trainer.brain.brain import layer_sizes_of
from trainer.brain.stored_layers import check_numbers
from trainer.evaluation.brain_file import BrainFile

FORMAT_VERSION = 1
_NETWORK = ("actor.", "normaliser.")


def write_weights(brain: BrainFile, path: Path) -> None:
    stored = brain.weights().items()
    # Copies, because safetensors refuses tensors that share memory.
    tensors = {name: values.clone() for name, values in stored if name.startswith(_NETWORK)}
    metadata = {"format_version": str(FORMAT_VERSION), "sha256": _checksum(tensors)}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def read_weights(path: Path) -> dict[str, Tensor]:
    """Named as in `Brain.state_dict`."""
    try:
        with safe_open(path, "pt") as file:
            metadata, names = file.metadata(), file.keys()
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path} comes from a newer Footwork. Upgrade Footwork.")
            tensors = {name: file.get_tensor(name).clone() for name in names}
        if metadata["sha256"] == _checksum(tensors):
            check_numbers(tensors)
            layer_sizes_of(tensors)  # refuses layers that do not fit each other
            return tensors
    except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError):
        pass
    raise InputError(f"{path} is damaged, or holds no weights of Footwork's. Get the file again.")


def _checksum(tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name, values in sorted(tensors.items()):
        digest.update(f"{name} {list(values.shape)}".encode() + values.numpy().tobytes())
    return digest.hexdigest()
