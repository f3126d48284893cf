"""What docs/safety.md says is refused, is refused by every command that could be given it."""

import base64
import gzip
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import platformdirs
import pytest
import safetensors.numpy
import safetensors.torch
import torch
from onnx import helper, numpy_helper

from animation.errors import InputError, blaming_the_input
from tests.made_policies import linear_policy
from tests.mutations import cases, damaged_json
from trainer.bundled import CONFIGS
from trainer.cli.main import main
from trainer.config.behavior import BehaviorSettings
from trainer.config.loading import load_config, settings_of_unlisted
from trainer.evaluation.brain_file import BrainFile
from trainer.policies.network import Network
from trainer.runs import checkpoints, weights
from trainer.runs.checkpoints import CheckpointStore
from trainer.scenes import saving as scene_saving
from trainer.scenes.brain import Layout, to_onnx
from trainer.scenes.learner import SceneLearner

OLD = Path(__file__).parent / "released" / "format-1"
BRAIN, CHECKPOINT, STORED = "run/Old.onnx", "run/Old/Old-64.safetensors", "run/configuration.yaml"
TRAIN = "train recipe.yaml --no-view --results-dir ."
RESUME = f"{TRAIN} --run-id run --resume"
COACH = f"train {(CONFIGS / 'basketball_scoring.yaml').name} --no-view"
RUN_DOORS = (RESUME, "export run", "export run --unity game", "compose run run -o both.onnx")
BRAIN_DOORS = (
    *(f"{command} run" for command in ("eval", "play", "report")),
    "bake run -o baked.glb",
    "video run -o film.gif",
    f"export {BRAIN} --output copy.onnx",
    f"export {BRAIN} --unity game",
    f"export {BRAIN} --protomotions there",
    f"{TRAIN} --run-id new --initialize-from run",
    f"{COACH} --set coach.skills_from=run",
)
LAYOUT = Layout((3,), 1, (2,), (4,), True)


@pytest.fixture(autouse=True)
def studio(tmp_path, monkeypatch):
    """A designer's folder, with a small run and a game."""
    folder = shutil.copytree(OLD, tmp_path / "studio")
    shutil.copy(CONFIGS / "basketball_scoring.yaml", folder)
    (folder / "game/ProjectSettings").mkdir(parents=True)
    (folder / "game/ProjectSettings/ProjectVersion.txt").write_text("m_EditorVersion: 6000.0")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path / "cache")


@pytest.fixture
def refused(tmp_path, capsys):
    """Holds each command to exit status 2, the cause named, and no file changed."""

    def files():
        return {f: f.stat().st_mtime_ns for f in tmp_path.rglob("[!.]*") if f.is_file()}

    def check(cause, *commands):
        before = files()
        for command in commands:
            status = main(command.split() if isinstance(command, str) else command)
            said = capsys.readouterr().err
            assert status == 2 and cause in said, (command, said)
        assert files() == before

    return check


# YAML and JSON

ALIASES = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
# Long texts reach the limit on characters sooner than short ones reach that on values.
BOMB = "{" + ", ".join([f"a0: &a0 {'x' * 2000}", *ALIASES]) + "}"
DEEP = '{"a":' + "[" * 5000 + "]" * 5000 + "}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOMB, "Look for aliases"),
        ("&a [*a]", "Look for aliases"),
        ("{a: " * 50 + "}" * 50, "nested too deeply"),
        ("!!python/object/apply:builtins.print [hello]", "is not supported"),
    ],
    ids=["bomb", "circle", "deep", "code"],
)
def test_yaml_that_explodes_or_names_code(refused, text, cause):
    Path("weights").mkdir()
    for file in ("bad.yaml", STORED, "weights/recipe.yaml", "weights/weights.safetensors"):
        Path(file).write_text(text)
    refused(
        cause,
        *(f"{command} bad.yaml" for command in ("train", "train --stock", "check", "serve")),
        "rig bad.yaml -o rigged.yaml",
        "sweep bad.yaml --vary strength=1,2",
        [*TRAIN.split(), "--set", f"strength={text}"],
        ["sweep", "recipe.yaml", "--vary", f"strength=1,{text}"],
        f"{TRAIN} --character bad.yaml",
        f"{TRAIN} --clip bad.yaml",
        "clip bad.yaml",
        f"eval {BRAIN} --policy-config bad.yaml",
        "eval weights",
        "report run",
        *RUN_DOORS,
    )


def test_json_and_keys_that_are_nested_too_deeply(refused):
    Path("results/sweep").mkdir(parents=True)
    for file in ("run/summary.json", "results/sweep/sweep.json"):
        Path(file).write_text(DEEP)
    refused("is damaged", "report run", "sweep recipe.yaml --vary strength=1,2")
    refused("no key has over 40 parts", f"{TRAIN} --set strength{'.a' * 5000}=1")


@pytest.mark.parametrize("key", ["env_settings, env_path", "checkpoint_settings, results_dir"])
def test_a_stored_run_cannot_name_a_program_or_a_folder(refused, key):
    Path(STORED).write_text(f"choices: [{{source: x, key: [{key}], value: x, in_file: null}}]")
    refused("no run remembers", RESUME)


# Names

NAMES = ("../x", "..\\x", "/x", "C:x", "x:y", "..", "x.", "x ", "CON", "con .txt", "COM¹", "CONIN$")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_that_leaves_its_folder_or_that_windows_takes_for_another(refused, name):
    for file in ("named.yaml", STORED):
        Path(file).write_text(json.dumps({"behaviors": {name: {"skill": {"motions": "stand"}}}}))
    Path("any.yaml").write_text("default_settings: {}")
    starts = (TRAIN, "train any.yaml --stock", "sweep recipe.yaml --vary strength=1,2")
    doors = [[*start.split(), "--run-id", name] for start in starts]
    doors += [f"{command} named.yaml" for command in ("train", "train --stock", "serve")]
    refused("cannot name a file", *[*doors, *RUN_DOORS][: None if name in NAMES[:2] else 1])
    with pytest.raises(InputError, match="cannot name a file"):  # as a scene might call an agent
        settings_of_unlisted(load_config(Path("any.yaml")), name)


# ONNX files


def _outside():
    """Of a file that exists, so that only the check stands in the way."""
    Path("secret").write_bytes(bytes(4))
    tensor = onnx.TensorProto(name="leak", data_type=onnx.TensorProto.FLOAT, dims=[1])
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="../secret")
    return tensor


def _node(**attributes):
    return helper.make_node("Constant", [], ["leaked"], **attributes)


def _sparse():
    return helper.make_sparse_tensor(_outside(), numpy_helper.from_array(np.zeros(1, int)), [1])


def _branch(*tensors):
    return helper.make_graph([], "branch", [], [], tensors)


HIDING_PLACES = {
    "initializer": lambda model: model.graph.initializer.append(_outside()),
    "sparse initializer": lambda model: model.graph.sparse_initializer.append(_sparse()),
    "attribute": lambda model: model.graph.node.append(_node(value=_outside())),
    "list": lambda model: model.graph.node.append(_node(values=[_outside()])),
    "sparse attribute": lambda model: model.graph.node.append(_node(sparse_value=_sparse())),
    "subgraph": lambda model: model.graph.node.append(_node(body=_branch(_outside()))),
    "function": lambda model: model.functions.add(name="f", node=[_node(value=_outside())]),
}


def edit_model(path, change):
    change(model := onnx.load_from_string(Path(path).read_bytes()))
    Path(path).write_bytes(model.SerializeToString())
    return Path(path)


def scene_learner():
    behavior = BehaviorSettings(network_settings={"hidden_units": [4], "normalize": True})
    return SceneLearner("Ball", LAYOUT, behavior, [], 0, print)


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_an_onnx_file_that_points_outside_its_folder(refused, place):
    hide = HIDING_PLACES[place]
    edit_model(BRAIN, hide)
    refused("points at data in other files", *BRAIN_DOORS[: None if place == "function" else 1])
    policy = linear_policy(Path("run/policy.onnx"), {"obs": [1, 1]}, [[1.0]])
    with pytest.raises(InputError, match="not a file in its own folder"):
        Network(edit_model(policy, hide))
    Path("run/Ball.onnx").write_bytes(to_onnx((learner := scene_learner()).brain))
    with pytest.raises(InputError, match="points at data in other files"):
        scene_saving.warm_start(learner, edit_model("run/Ball.onnx", hide))


def test_a_brain_that_could_loop_for_ever(refused):
    loop = helper.make_node("Loop", ["", ""], ["never"], body=_branch())
    edit_model(BRAIN, lambda model: model.graph.node.append(loop))
    refused("has loops", "eval run")


def _with_metadata(key, change):
    def edit(model):
        (entry,) = (entry for entry in model.metadata_props if entry.key == key)
        entry.value = change(entry.value)

    return edit


def _with(text, **changes):
    data = json.loads(text)
    return json.dumps(data | {key: change(data[key]) for key, change in changes.items()})


def _frames(name, change):
    def edit(text):
        arrays = safetensors.numpy.load(base64.b64decode(text))
        arrays[name] = np.ascontiguousarray(change(arrays[name]))
        return base64.b64encode(safetensors.numpy.save(arrays)).decode()

    return edit


AXIS = {"name": "clip", "low": 0.0, "high": 1.0, "count": 2}
SKILLS = {
    "deep": lambda _: DEEP,
    "a path": lambda text: _with(text, settings=lambda own: own | {"scene": "../secret.ply"}),
    "2^60 corners": lambda text: _with(text, axes=lambda _: [AXIS] * 60),
    "endless frames": lambda text: _with(text, motions=lambda own: [own[0] | {"fps": 1e12}]),
    "NaN": lambda text: _with(text, frames=_frames("0.root_pos", lambda own: own * np.nan)),
    "too few joints": lambda text: _with(text, frames=_frames("0.joint_pos", lambda x: x[:, :3])),
    "another task": lambda text: _with(text, settings=lambda own: own | {"task": "chase"}),
}


@pytest.mark.parametrize("fault", SKILLS)
def test_a_skill_within_a_brain_or_a_checkpoint(refused, fault):
    edit_model(BRAIN, _with_metadata("footwork.skill", SKILLS[fault]))
    refused("is damaged", *BRAIN_DOORS[: None if fault == "a path" else 3])
    forge(lambda _, state: state.update(skill=SKILLS[fault](state["skill"])))
    refused("does not hold what Footwork writes", *RUN_DOORS[fault == "another task" :])


def test_a_brain_with_damaged_metadata_opens_or_is_refused():
    whole, outcomes = Path(BRAIN).read_bytes(), set()
    for die in cases(15):
        key = die.choice(("footwork", "footwork.skill", "footwork.skill"))
        edit = _with_metadata(
            key, lambda own, die=die: json.dumps(damaged_json(json.loads(own), die))
        )
        edit(model := onnx.load_from_string(whole))
        try:
            outcomes.add(BrainFile(Path(BRAIN), model.SerializeToString()).skill.settings.task)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"imitate", "refused"}


@pytest.mark.parametrize("change", [lambda x: x * np.nan, lambda x: x[:3]], ids=["NaN", "cut"])
def test_a_brain_with_bad_weights_starts_no_run(refused, change):
    def edit(model):
        (stored,) = (t for t in model.graph.initializer if t.name == "brain.actor.0.weight")
        stored.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(stored)), stored.name))

    edit_model(BRAIN, edit)
    refused("is damaged", f"{TRAIN} --run-id new --initialize-from run")


# Checkpoints and weights


class _Payload:
    def __reduce__(self):
        return Path("ran").touch, ()


def _declaring(header):
    return len(text := json.dumps(header).encode()).to_bytes(8, "little") + text


HUGE = {"dtype": "F32", "shape": [2**40], "data_offsets": [0, 2**42]}
NOT_TENSORS = {
    "pickle": lambda: pickle.dumps(_Payload()),
    "huge header": lambda: (2**60).to_bytes(8, "little") + b"{}",
    "huge tensor": lambda: _declaring({"__metadata__": {"format_version": "1"}, "x": HUGE}),
    "deep header": lambda: len(DEEP).to_bytes(8, "little") + DEEP.encode(),
    "compression bomb": lambda: gzip.compress(bytes(2**20)) * 1000,
}


@pytest.mark.parametrize("kind", NOT_TENSORS)
def test_a_checkpoint_or_weights_that_are_no_tensors(refused, kind):
    Path("weights").mkdir()
    shutil.copy("recipe.yaml", "weights")
    for file in (CHECKPOINT, "weights/weights.safetensors"):
        Path(file).write_bytes(NOT_TENSORS[kind]())
    refused("is damaged", *RUN_DOORS, "eval weights")


def forge(change, file=Path(CHECKPOINT), step=64):
    """With a checksum that is right, as anyone can make one."""
    checkpoint = CheckpointStore(file.parent, file.parent.name).latest()
    change(checkpoint.tensors, checkpoint.state)
    record = json.dumps({"step": step, "state": checkpoint.state})
    checksum = checkpoints._checksum(record, checkpoint.tensors)
    metadata = {"format_version": "1", "record": record, "sha256": checksum}
    file.write_bytes(safetensors.torch.save(checkpoint.tensors, metadata))


def _tensor(name, values):
    return lambda tensors, _: tensors.update({name: values})


def _state(**changes):
    return lambda _, state: state.update(changes)


FORGERIES = {
    "huge layers": (_state(layer_sizes=[10**6] * 3), RUN_DOORS),
    "no state": (lambda _, state: state.clear(), RUN_DOORS),
    "wrong layer": (_tensor("brain/actor.2.weight", torch.zeros(3, 3)), RUN_DOORS),
    "NaN": (_tensor("brain/actor.0.bias", torch.full((8,), torch.nan)), RUN_DOORS),
    "wrong critic": (_tensor("critic/0.bias", torch.zeros(1)), RUN_DOORS[::3]),
    "wrong optimiser": (_tensor("policy_optimiser/mean", torch.zeros(1)), [RESUME]),
    "wrong clock": (_state(record={"wall_seconds": "../x"}), [RESUME]),
}


@pytest.mark.parametrize("fault", FORGERIES)
def test_a_forged_checkpoint(refused, fault):
    change, doors = FORGERIES[fault]
    forge(change)
    refused(Path(CHECKPOINT).name, *doors)


@pytest.mark.parametrize("step", [-1, 0.5, "../x", 10**30])
def test_a_checkpoints_step_goes_into_file_names_and_must_be_a_count(refused, step):
    forge(_state(), step=step)
    refused("is damaged", RESUME)


@pytest.mark.parametrize(
    "change",
    [
        _state(scene=LAYOUT.as_json() | {"sensors": [10**10]}),
        _state(scene=LAYOUT.as_json() | {"continuous": 10**10, "branches": [3 - 10**10]}),
        _state(recent_rewards=["x"]),
        _state(run={"lessons": {"wall": -5}}),
        _tensor("critic/0.bias", torch.zeros(1)),
    ],
)
def test_a_forged_checkpoint_of_a_scene(refused, change):
    Path(STORED).write_text(
        "behaviors: {Ball: {network_settings: {hidden_units: [4], normalize: true}}}"
    )
    CheckpointStore(Path("run/Ball"), "Ball").save(
        scene_saving.make_checkpoint(scene_learner(), {})
    )
    forge(change, Path("run/Ball/Ball-0.safetensors"), step=0)
    resume = f"train {STORED} --results-dir . --run-id run --resume --editor-port 0 --minutes 0.01"
    refused("does not hold what Footwork writes", resume)


def test_weights_are_not_put_into_a_network_that_only_their_recipe_declares(refused):
    Path("weights").mkdir()
    weights.write_weights(BrainFile(Path(BRAIN)), Path("weights/weights.safetensors"))
    recipe = Path("recipe.yaml").read_text()
    Path("weights/recipe.yaml").write_text(recipe.replace("[8]", str([16384] * 200)))
    refused("does not fit the network", "eval weights")
    itself = "task: basketball_scoring\n      coach: {skills_from: weights}"
    Path("weights/recipe.yaml").write_text(recipe.replace("motions: [stand]", itself))
    refused("names another coach", "eval weights")


def test_a_lack_of_memory_is_not_blamed_on_the_file():
    with pytest.raises(InputError, match="not enough memory"), blaming_the_input("Delete it."):
        torch.empty(2**60, dtype=torch.uint8)
