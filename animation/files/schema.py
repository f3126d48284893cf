"""What a pydantic model allows at a given key, for the sake of error messages."""

from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from animation.files.tree import Key

_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def fields_at(annotation: Any, location: Key) -> dict[str, FieldInfo]:
    """The fields of the block at a pydantic error's location, which may hold union tags."""
    options = list(_alternatives(annotation))
    for part in location:
        inner = [found for option in options for found in _inside(option, part)]
        tagged = [option for option in options if _has_tag(option, part)]
        options = tagged or [kind for found in inner for kind in _alternatives(found)] or options
    return {name: field for option in options for name, field in _fields(option).items()}


def homes_of(name: str, annotation: Any, key: Key = ()) -> Iterator[Key]:
    """Every block beneath `annotation` that has a field called `name`."""
    for option in _alternatives(annotation):
        if get_origin(option) is dict:
            yield from homes_of(name, get_args(option)[1], (*key, "<name>"))
        for field_name, field in _fields(option).items():
            if field_name == name:
                yield key
            elif field_name not in key:
                yield from homes_of(name, field.annotation, (*key, field_name))


def allowed_range(field: FieldInfo | None, broken: dict[str, Any]) -> str:
    """Such as "above 0 and at most 10". `broken` holds the bound that a value crossed."""
    limits = dict(broken)
    for rule in field.metadata if field else []:
        limits |= {name: getattr(rule, name) for name in _BOUNDS if hasattr(rule, name)}
    return " and ".join(
        f"{words} {limits[name]:.12g}" for name, words in _BOUNDS.items() if name in limits
    )


def _alternatives(annotation: Any) -> Iterator[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        yield from _alternatives(arguments[0])
    elif origin in (Union, UnionType):
        for argument in arguments:
            yield from _alternatives(argument)
    else:
        yield annotation


def _fields(annotation: Any) -> dict[str, FieldInfo]:
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation.model_fields if is_model else {}


def _inside(annotation: Any, part: str | int) -> tuple[Any, ...]:
    if part in (fields := _fields(annotation)):
        return (fields[str(part)].annotation,)
    if get_origin(annotation) is dict:
        return get_args(annotation)[1:]
    return get_args(annotation)[:1] if isinstance(part, int) else ()


def _has_tag(annotation: Any, part: str | int) -> bool:
    fields = _fields(annotation)
    return part not in fields and any(
        get_args(field.annotation) == (part,) for field in fields.values()
    )
