"""Runs the tasks and the learner on a GPU, though their code names no device.

None of this is in force on the CPU.
"""

import contextlib
import dataclasses
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from env_bridge.warp.capturing import no_collection

_MAKERS = {
    *(torch.empty, torch.zeros, torch.ones, torch.full, torch.eye, torch.tensor, torch.as_tensor),
    *(torch.arange, torch.linspace, torch.rand, torch.randn, torch.randint, torch.randperm),
}
_WRITERS = {"__setitem__", "__iand__", "__ior__", "__ixor__"}  # the rest are named like `add_`
_SMALL = 64  # numbers. Such a constant may be made anew in each call
_HAS_GRAPHS = "cuda"
_Function = TypeVar("_Function", bound=Callable[..., Any])
_thread = threading.local()


def placement_on(device: torch.device) -> contextlib.AbstractContextManager[Any]:
    """To be entered again and again, by one thread. The others keep to the CPU."""
    return contextlib.nullcontext() if device.type == "cpu" else Placement(device)


def replayed(function: _Function) -> _Function:
    """Under a CUDA placement, `function` as a CUDA graph. Anywhere else, `function` itself.

    It must be pure, and may not branch on values. Its arguments are floats, and tensors that may
    be in tuples and dataclasses. Other tensors that it reads may change, but only in place.
    """
    placement = getattr(_thread, "placement", None)
    has_graphs = placement and placement.device.type == _HAS_GRAPHS
    return cast(_Function, _Replay(function)) if has_graphs else function


class Placement(TorchFunctionMode):
    """Within it, tensors are made on `device`, and any on the CPU is a constant, copied once.

    So a skill's constants stay on the CPU, and serve exams, exports and the live view as ever.
    Generators stay there too, and only seed each draw, so that checkpoints suit any device.
    """

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.device = device
        self._generator = torch.Generator(device if device.type == "cuda" else "cpu")
        self._copy_of: dict[int, Tensor] = {}
        self._small_copies: dict[tuple[Any, ...], Tensor] = {}
        self._outer: list[Placement | None] = []

    def __enter__(self) -> "Placement":
        self._outer.append(getattr(_thread, "placement", None))
        _thread.placement = self
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        _thread.placement = self._outer.pop()
        super().__exit__(*error)

    def __torch_function__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        if kwargs:
            kwargs = {name: self._here(value) for name, value in kwargs.items()}
        if func in _MAKERS:
            kwargs = kwargs or {}
            return func(*args, **kwargs | {"device": kwargs.get("device") or self.device})
        moved = [self._here(each) for each in args]
        if args and moved[0] is not args[0] and isinstance(args[0], Tensor):
            name = func.__name__
            if name in _WRITERS or (name.endswith("_") and not name.endswith("__")):
                raise RuntimeError(f"{name} would change a CPU tensor, which is a constant here")
        return func(*moved, **kwargs) if kwargs else func(*moved)

    def _here(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            return self._copied(value) if value.is_cpu else value
        kind = type(value)
        if kind is tuple or kind is list:
            return kind([self._here(each) for each in value])
        if kind is torch.Generator:
            return self._generator.manual_seed(int(torch.randint(2**62, (), generator=value)))
        return value

    def _copied(self, constant: Tensor) -> Tensor:
        if (copy := self._copy_of.get(id(constant))) is not None:
            return copy
        if constant.numel() <= _SMALL:
            key = (constant.dtype, constant.shape, constant.numpy().tobytes())
            if (copy := self._small_copies.get(key)) is None:
                copy = self._small_copies[key] = constant.to(self.device)
        else:
            copy = constant.to(self.device)
        self._copy_of[id(constant)] = copy
        weakref.finalize(constant, self._copy_of.pop, id(constant))
        return copy


class _Replay:
    """Hundreds of small operations cost Python far more than they cost the GPU."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._graphs: dict[tuple[Any, ...], tuple[Any, list[Tensor], Any, list[Tensor]]] = {}

    def __call__(self, *arguments: Any) -> Any:
        arguments = tuple(torch.full((), x) if isinstance(x, float) else x for x in arguments)
        with torch._C.DisableTorchFunction():  # all of these are on the device already
            given = list(_tensors_in(arguments))
            shapes = tuple(each.shape for each in given)
        if shapes not in self._graphs:
            self._graphs[shapes] = self._record(arguments)
        graph, inputs, result, outputs = self._graphs[shapes]
        with torch._C.DisableTorchFunction():
            torch._foreach_copy_(inputs, given)
            graph.replay()
            copies = [torch.empty_like(each) for each in outputs]
            torch._foreach_copy_(copies, outputs)
        return _refilled(result, iter(copies))

    def _record(self, arguments: tuple[Any, ...]) -> tuple[Any, list[Tensor], Any, list[Tensor]]:
        inputs = [each.clone() for each in _tensors_in(arguments)]
        # A first call copies the constants over, which a graph cannot do.
        self._function(*_refilled(arguments, iter(inputs)))
        graph = torch.cuda.CUDAGraph()
        with no_collection(), torch.cuda.graph(graph, capture_error_mode="thread_local"):
            result = self._function(*_refilled(arguments, iter(inputs)))
            outputs = [each.contiguous() for each in _tensors_in(result)]
        return graph, inputs, result, outputs


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple):
        for each in value:
            yield from _tensors_in(each)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _tensors_in(getattr(value, field.name))


def _refilled(value: Any, tensors: Iterator[Tensor]) -> Any:
    """A copy of `value` with `tensors` in place of its own, and none of its cached properties."""
    if isinstance(value, Tensor):
        return next(tensors)
    if isinstance(value, tuple):
        return tuple([_refilled(each, tensors) for each in value])
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = dataclasses.fields(value)
        return type(value)(*[_refilled(getattr(value, each.name), tensors) for each in fields])
    return value
