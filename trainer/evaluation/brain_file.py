"""Writes and opens brain files."""

from functools import cached_property
from pathlib import Path

import onnx
import torch
from google.protobuf.message import DecodeError
from torch import Tensor, nn

from animation.errors import InputError, blaming_the_input
from animation.files.atomic import write_atomically
from animation.files.plain_json import from_json
from trainer.brain import export
from trainer.brain.brain import Exportable, layer_sizes_of
from trainer.brain.card import FORMAT_VERSION, BrainCard, describe
from trainer.brain.onnx_files import check_is_a_plain_brain, open_session
from trainer.brain.stored_layers import check_numbers
from trainer.runs.folder import CHARACTER_FILE
from trainer.tasks.skill import Skill
from trainer.tasks.storing import check_playable, skill_from_text, skill_to_text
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
        self._damaged = (
            f"{path} is damaged, or is not an ONNX file. Write it again with 'footwork export RUN'."
        )
        damaged = InputError(self._damaged)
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
        check_is_a_plain_brain(self._model, path)
        with blaming_the_input(self._damaged):
            if from_json(metadata[_CARD_KEY])["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} comes from a newer Footwork. Upgrade Footwork.")
            self.card = BrainCard.model_validate_json(metadata[_CARD_KEY])
            self._stored_skill = skill_from_text(metadata[_SKILL_KEY])
        self.settings = self._stored_skill.settings
        try:
            self._session = open_session(content)
        except Exception:  # its errors share no narrower base class
            raise damaged from None

    @cached_property
    def skill(self) -> Skill:
        """Checked against the graph on first use, since that bakes its motions."""
        skill = self._stored_skill
        with blaming_the_input(self._damaged):
            check_playable(skill)
            inputs, memory = skill.perception.blank_inputs(2)
            shapes = [output.shape for output in self(inputs, memory)]
        if shapes != [(2, skill.kinematics.dof_count), memory.shape]:
            raise InputError(self._damaged)
        return skill

    def __call__(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Joint targets [N, D] and the next memory [N, M]."""
        feed = {export.INPUT: inputs, export.MEMORY_IN: memory[:, None]}
        arrays = {name: values.contiguous().numpy() for name, values in feed.items()}
        try:
            targets, next_memory = self._session.run([export.TARGETS, export.MEMORY_OUT], arrays)
        except Exception as error:  # likewise
            raise InputError(self._damaged) from error
        return torch.from_numpy(targets), torch.from_numpy(next_memory[:, 0])

    def control(self, world: World) -> tuple[Tensor, Tensor]:
        return self(world.inputs, world.memory)

    def weights(self) -> dict[str, Tensor]:
        """The network and its normaliser, named as in `Brain.state_dict`."""
        with blaming_the_input(self._damaged):
            check_numbers(weights := export.stored_weights(self._model))
        return weights

    def layer_sizes(self) -> list[int]:
        """Of its network's hidden layers. A composite has no one network."""
        with blaming_the_input(self._damaged):
            return layer_sizes_of(self.weights())

    def load_into(self, brain: nn.Module) -> None:
        """`brain` is made from its skill and its layer sizes. A file has no running statistics."""
        with blaming_the_input(self._damaged):
            brain.load_state_dict(self.weights(), strict=False)
