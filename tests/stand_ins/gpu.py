"""A pretend GPU: real numbers on the CPU, under CUDA's rules about devices and graphs."""

import contextlib
import dataclasses

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from env_bridge.embedded.engine import MujocoEngine

DEVICE = torch.device("meta")  # only its name is borrowed
_CROSSING = {"copy_", "_has_compatible_shallow_copy_type"}
_WAITING = {"_local_scalar_dense", "nonzero", "masked_select"}


def tensors_in(value):
    return [each for each in tree_leaves(value) if isinstance(each, Tensor)]


def is_there(tensor):
    return hasattr(tensor.untyped_storage(), "is_there")


def put_there(value):
    for each in tensors_in(value):
        each.untyped_storage().is_there = True
    return value


class Rules(TorchFunctionMode):
    """Whatever is worked out from tensors on the device is on it, and the two kinds never mix."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, func.__name__
        if kwargs.get("device") == DEVICE:
            assert not (Graph.recording and name == "tensor"), "a graph cannot copy from the host"
            return put_there(func(*args, **kwargs | {"device": "cpu"}))
        if name == "to" and args[1:] == (DEVICE,):
            assert not Graph.recording, "a graph cannot copy from the host"
            return put_there(args[0].clone())
        given = tensors_in((args, kwargs))
        if name in _CROSSING or not any(map(is_there, given)):
            return func(*args, **kwargs)
        if func == Tensor.is_cpu.__get__:
            return False
        if name == "cpu" or (name == "to" and args[1:] == ("cpu",)):
            return args[0].clone()
        assert name not in ("numpy", "__array__"), "NumPy cannot see the device"
        assert all(is_there(each) or not each.dim() for each in given), f"{name} mixes devices"
        return put_there(func(*args, **kwargs))


class Graph(TorchDispatchMode):
    """As a CUDA graph, it does the same operations on the same memory, and runs no Python."""

    recording = False
    replays = 0

    def __init__(self):
        super().__init__()
        self._calls = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        assert func.overloadpacket.__name__ not in _WAITING, "a graph cannot wait for a value"
        result = func(*args, **(kwargs or {}))
        if not func.is_view:
            self._calls.append((func, args, kwargs or {}, result))
        return result

    @contextlib.contextmanager
    def capture(self, **_):
        Graph.recording = True
        try:
            with self:
                yield
        finally:
            Graph.recording = False

    def replay(self):
        Graph.replays += 1
        with _without_rules(), torch.no_grad():
            for func, args, kwargs, result in self._calls:
                new = func(*args, **kwargs)
                for own, value in zip(tensors_in(result), tensors_in(new), strict=True):
                    own.copy_(value)


_without_rules = torch._C.DisableTorchFunction


class EngineThere(MujocoEngine):
    device = DEVICE

    def place(self, ids, state):
        with _without_rules():
            super().place(ids, state)

    def vary(self, *arguments):
        with _without_rules():
            super().vary(*arguments)

    def step(self, *arguments):
        with _without_rules():
            super().step(*arguments)

    def restore(self, snapshot):
        with _without_rules():
            super().restore(snapshot)

    def read(self):
        with _without_rules():
            state = super().read()
            return dataclasses.replace(
                state, **put_there(tree_map_only(Tensor, torch.clone, vars(state)))
            )
