"""Writes and opens brain files."""

import json
from pathlib import Path

import onnx
import onnxruntime
import torch
from google.protobuf.message import DecodeError
from safetensors import SafetensorError
from torch import Tensor

from animation.errors import InputError
from animation.files.atomic import write_atomically
from trainer.brain import export
from trainer.brain.brain import Exportable
from trainer.brain.card import FORMAT_VERSION, BrainCard, describe
from trainer.runs.folder import CHARACTER_FILE
from trainer.tasks.skill import Skill
from trainer.tasks.storing import skill_from_text, skill_to_text
from trainer.tasks.world import World

_CARD_KEY, _SKILL_KEY = "footwork", "footwork.skill"


def write_brain(brain: Exportable, skill: Skill, path: Path) -> None:
    """Writes the ONNX file, and `character.json` beside it."""
    card = describe(brain, skill.settings.control_hz, skill.settings.physics_hz)
    write_atomically(path, brain_bytes(brain, skill))
    write_atomically(path.with_name(CHARACTER_FILE), card_bytes(card))


def card_bytes(card: BrainCard) -> bytes:
    return f"{card.model_dump_json(indent=1)}\n".encode()


def brain_bytes(brain: Exportable, skill: Skill) -> bytes:
    card = describe(brain, skill.settings.control_hz, skill.settings.physics_hz)
    metadata = {_CARD_KEY: card.model_dump_json(), _SKILL_KEY: skill_to_text(skill)}
    return export.to_onnx(brain, metadata)


class BrainFile:
    """A brain as a game runs it: in ONNX Runtime. `content` stands in for reading `path`."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        content = content or path.read_bytes()
        damaged = InputError(
            f"{path} is damaged, or is not an ONNX file. Write it again with 'footwork export RUN'."
        )
        try:
            self._model = onnx.load_from_string(content)
        except DecodeError:
            raise damaged from None
        metadata = {entry.key: entry.value for entry in self._model.metadata_props}
        if not self._model.graph.node:
            raise damaged
        if export.SCENE_KEY in metadata:
            raise InputError(
                f"{path} was trained in an ML-Agents scene, and only that scene can run and score "
                "it. Put it in the agent's Behavior Parameters, and press Play."
            )
        if _CARD_KEY not in metadata:
            raise InputError(
                f"{path} is not a Footwork brain: it describes no character. "
                "Name a brain that Footwork exported. To score or play a G1 policy from elsewhere, "
                "add --policy-config FILE."
            )
        if any(map(onnx.external_data_helper.uses_external_data, self._stored_tensors())):
            raise InputError(f"{path} points at data in other files; a brain is one file.")
        try:
            if json.loads(metadata[_CARD_KEY])["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} comes from a newer Footwork. Upgrade Footwork.")
            self.card = BrainCard.model_validate_json(metadata[_CARD_KEY])
            self.skill = skill_from_text(metadata[_SKILL_KEY])
        except (ValueError, KeyError, TypeError, SafetensorError):
            raise damaged from None
        options = onnxruntime.SessionOptions()
        # The physics has the cores, and ONNX Runtime's idle threads would spin on them.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception:  # its errors share no narrower base class
            raise damaged from None

    def __call__(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Joint targets [N, D] and the next memory [N, M]."""
        feed = {export.INPUT: inputs, export.MEMORY_IN: memory[:, None]}
        arrays = {name: values.contiguous().numpy() for name, values in feed.items()}
        targets, next_memory = self._session.run([export.TARGETS, export.MEMORY_OUT], arrays)
        return torch.from_numpy(targets), torch.from_numpy(next_memory[:, 0])

    def control(self, world: World) -> tuple[Tensor, Tensor]:
        return self(world.inputs, world.memory)

    def weights(self) -> dict[str, Tensor]:
        """The network and its normaliser, named as in `Brain.state_dict`."""
        return export.stored_weights(self._model)

    def _stored_tensors(self) -> list[onnx.TensorProto]:
        graph = self._model.graph
        return [*graph.initializer, *(a.t for node in graph.node for a in node.attribute)]
