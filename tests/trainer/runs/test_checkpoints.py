import math

import pytest
import torch

from animation.errors import InputError
from trainer.runs import checkpoints
from trainer.runs.checkpoints import Checkpoint, CheckpointStore


def at(step):
    return Checkpoint(step, {"weight": torch.full((3,), float(step))}, {"rate": 0.1})


@pytest.fixture
def store(tmp_path):
    return CheckpointStore(tmp_path, "Walker", keep=2)


def test_everything_comes_back_exactly(store):
    weight = torch.arange(6.0, requires_grad=True).reshape(2, 3)
    tensors = {
        "weight": weight,
        "view": weight.T,
        "count": torch.tensor(2**40),
        "half": weight.bfloat16(),
        "mask": weight > 2,
        "none": torch.zeros(0, 3),
    }
    state = {"rate": 0.1 + 0.2, "generator": 2**100, "name": "Zoë"}
    assert (store.latest(), store.best()) == (None, None)
    store.save(Checkpoint(2**33, tensors, state), best=False)
    loaded = store.latest()
    assert (loaded.step, loaded.state) == (2**33, state)
    torch.testing.assert_close(loaded.tensors, tensors, rtol=0, atol=0)


def test_the_newest_few_and_the_best_are_kept(store, tmp_path):
    for step in (8, 9, 10, 11):
        store.save(at(step), best=step == 8)
    assert {file.stem for file in tmp_path.iterdir()} == {"Walker-10", "Walker-11", "Walker-best"}
    assert (store.latest().step, store.best().step) == (11, 8)


@pytest.mark.parametrize(
    "poisoned",
    [Checkpoint(1, {"weight": torch.tensor([math.nan])}, {}), Checkpoint(1, {}, {"a": [math.inf]})],
)
def test_non_finite_numbers_never_reach_the_disk(store, tmp_path, poisoned):
    with pytest.raises(ValueError):
        store.save(poisoned, best=True)
    assert not list(tmp_path.iterdir())


def test_any_cut_or_flipped_bit_is_noticed(store, tmp_path):
    store.save(at(1), best=False)
    file = tmp_path / "Walker-1.safetensors"
    whole = file.read_bytes()
    for index, byte in enumerate(whole):
        for damaged in (whole[:index], whole[:index] + bytes([byte ^ 1]) + whole[index + 1 :]):
            file.write_bytes(damaged)
            with pytest.raises(InputError, match=r"Walker-1\.safetensors is damaged"):
                store.latest()


def test_deleting_a_damaged_checkpoint_falls_back_as_the_message_says(store, tmp_path):
    for step in (1, 2, 3):
        store.save(at(step), best=step == 1)
    for damaged, fallback, step in ((3, "2", 2), (2, "best", 1)):
        file = tmp_path / f"Walker-{damaged}.safetensors"
        file.write_bytes(b"?")
        with pytest.raises(InputError, match=f"Delete it to fall back to Walker-{fallback}"):
            store.latest()
        file.unlink()
        assert store.latest().step == step


def test_a_newer_format_is_named(store, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(checkpoints, "FORMAT_VERSION", 99)
        store.save(at(1), best=True)
    with pytest.raises(InputError, match="version 99, from a newer Footwork"):
        store.best()


def test_a_kill_between_the_best_and_its_twin_resumes_from_the_best(store, tmp_path):
    for step in (1, 2):
        store.save(at(step), best=True)
    (tmp_path / "Walker-2.safetensors").unlink()
    assert store.latest().step == 2
