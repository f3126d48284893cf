"""The ONNX file against the trainer, and against ML-Agents' contract."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from animation.errors import InputError
from animation.motions.builtin import built_in_motion
from animation.motions.motion import MotionTable
from tests.made_skills import acrobat, shipped, skill, stool
from trainer.brain.brain import Brain
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile, write_brain
from trainer.tasks.skill import Skill, load_skill
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World

# Operators that Unity's inference engine lists as supported, as far as brains need them.
PORTABLE = set(
    """Abs Add ArgMin Asin Atan Cast Clip Concat Constant Conv Cos Div Expand Flatten Floor Gather
    GatherElements Gemm Greater Identity Less MatMul Max Min Mul Neg Pow Reciprocal Relu Reshape
    ReduceMax ReduceMin ReduceSum Shape Sin Slice Softmax Split Sqrt Squeeze Sub Transpose Unsqueeze
    Where""".split()  # noqa: SIM905
)


def stool_skill():
    table = MotionTable((), (built_in_motion("stand", stool()),))
    return Skill(SkillSettings(motions=["stand"], actions="absolute"), stool(), table)


SKILLS = {
    "chase": lambda: skill("chase"),
    "one clip": skill,
    "two clips": lambda: load_skill(SkillSettings(motions=["walk", "stand"])),
    "acrobat": acrobat,
    "stool": stool_skill,
    "hero": lambda: shipped("hero").skill,
    "throw": lambda: shipped("throw").skill,
}


@pytest.fixture(scope="module", params=SKILLS)
def exported(request, tmp_path_factory):
    own, generator = SKILLS[request.param](), torch.Generator().manual_seed(0)
    brain = Brain(own.perception, [32, 16], own.settings.actions, generator)
    brain.actor[-1].weight.data *= 50.0
    brain.normaliser.update(
        0.1 + 0.5 * torch.randn(64, len(brain.normaliser.mean), generator=generator)
    )
    path = tmp_path_factory.mktemp("brain") / "brain.onnx"
    write_brain(brain, own, path)
    return brain, own, path


@pytest.mark.parametrize("count", [1, 37])
def test_the_file_gives_the_trainers_outputs_on_real_states(exported, count):
    brain, own, path = exported
    file = BrainFile(path)
    world = World(own, build_stage(own, "mujoco", count, 0, True), 0, 200.0, False)
    world.start(torch.arange(count), anywhere=count > 1)
    for _ in range(45):  # long enough to fall over
        world.look()
        with torch.no_grad():
            targets, memory = brain.act(world.seen)
        file_targets, file_memory = file(world.inputs, world.memory)
        np.testing.assert_allclose(file_targets, targets, atol=1e-4)
        np.testing.assert_allclose(file_memory, memory, atol=1e-5)
        world.step(targets, memory)


def test_the_file_keeps_to_the_contract(exported, data_dir):
    brain, _, path = exported
    model = onnx.load(path)
    assert [entry.version for entry in model.opset_import] == [15] and model.ir_version <= 8
    assert {node.op_type for node in model.graph.node} <= PORTABLE
    assert sorted(file.name for file in path.parent.iterdir()) == ["brain.onnx", "character.json"]

    def names(sample, side):
        graph = onnx.load(data_dir / "mlagents" / "onnx" / sample).graph
        return {value.name for value in getattr(graph, side)}

    assert {value.name for value in model.graph.input} <= names("Hallway.onnx", "input")
    assert names("Walker.onnx", "output") <= {value.name for value in model.graph.output}

    # Unity reads the constants by running one row of zeros.
    session = onnxruntime.InferenceSession(path)
    zeros = {each.name: np.zeros([1, *each.shape[1:]], np.float32) for each in session.get_inputs()}
    outputs = dict(
        zip([o.name for o in session.get_outputs()], session.run(None, zeros), strict=True)
    )
    assert all(value.dtype == np.float32 and np.isfinite(value).all() for value in outputs.values())
    assert outputs["version_number"].tolist() == [3.0]
    assert outputs["memory_size"].tolist() == [zeros["recurrent_in"].shape[2]]
    assert outputs["recurrent_out"].shape == zeros["recurrent_in"].shape
    assert outputs["continuous_action_output_shape"].tolist() == [brain.target_size]
    assert outputs["continuous_actions"].shape == (1, brain.target_size)


def test_the_file_describes_itself(exported):
    brain, own, path = exported
    card = json.loads(path.with_name("character.json").read_text())
    metadata = {entry.key: entry.value for entry in onnx.load(path).metadata_props}
    assert json.loads(metadata["footwork"]) == card
    assert (card["control_hz"], card["physics_hz"]) == (30, 60)
    inputs, memory = brain.perception.blank_inputs(1)
    for key, size in (("inputs", inputs.shape[1]), ("memory", memory.shape[1])):
        assert card[key][-1]["offset"] + card[key][-1]["size"] == size
    file = BrainFile(path)
    assert file.skill.character == own.character == file.card.character
    for stored, motion in zip(file.skill.table.motions, own.table.motions, strict=True):
        np.testing.assert_allclose(stored.joint_pos, motion.joint_pos, atol=1e-6)
    weights = file.weights()
    for name, value in brain.actor.state_dict().items():
        assert torch.equal(weights[f"actor.{name}"], value)


@pytest.fixture(scope="module")
def stool_brain(tmp_path_factory):
    own, path = stool_skill(), tmp_path_factory.mktemp("stool") / "brain.onnx"
    write_brain(Brain(own.perception, [4], "absolute", torch.Generator()), own, path)
    return path


def newer(model):
    model.metadata_props[0].value = json.dumps({"format_version": 5})


def external(model):
    model.graph.initializer[0].data_location = onnx.TensorProto.EXTERNAL


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda model: model.ClearField("metadata_props"), "not a Footwork brain"),
        (lambda model: setattr(model.metadata_props[1], "value", "{}"), "damaged"),
        (lambda model: setattr(model.graph.node[5], "op_type", "Nonsense"), "damaged"),
        (newer, "newer Footwork"),
        (external, "other files"),
    ],
)
def test_a_spoilt_brain_is_refused_with_the_cause(stool_brain, tmp_path, spoil, message):
    model = onnx.load(stool_brain)
    spoil(model)
    (tmp_path / "bad.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match=message):
        BrainFile(tmp_path / "bad.onnx")


@pytest.mark.parametrize("kept", [0, 10, 5000])
def test_a_cut_off_brain_is_refused(stool_brain, tmp_path, kept):
    (tmp_path / "cut.onnx").write_bytes(stool_brain.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut\.onnx is damaged"):
        BrainFile(tmp_path / "cut.onnx")
