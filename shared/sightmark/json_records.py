"""Reading JSON from outside into frozen dataclasses."""

import math
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache, partial
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from sightmark.errors import InputError

T = TypeVar("T")

# What reading JSON of the wrong shape into a record can raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, InputError)


def from_json(kind: type[T], data: object) -> T:
    """Checks every type, since JSON comes from outside. A field that is null or missing takes its default, if any."""
    return cast(T, _reader(cast(Any, kind))(data))


@cache
def _reader(kind: Any) -> Callable[[Any], object]:
    """Looking into a type takes longer than reading a value, so it is done once."""
    origin, parts = get_origin(kind), [_reader(part) for part in get_args(kind) if part is not ...]
    if isinstance(kind, UnionType):  # Always `X | None`.
        return lambda data: None if data is None else parts[0](data)
    if origin is list or ... in get_args(kind):
        return lambda data: cast(Any, origin)(map(parts[0], _exactly(list, data)))
    if origin is tuple:
        return lambda data: tuple(read(each) for read, each in zip(parts, _exactly(list, data), strict=True))
    if origin is dict:
        return lambda data: {parts[0](key): parts[1](value) for key, value in data.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        members = [
            (f.name, _reader(cast(Any, f.type)), f.default is f.default_factory is MISSING) for f in fields(kind)
        ]
        return lambda data: kind(
            **{name: read(data[name]) for name, read, needed in members if data.get(name) is not None or needed}
        )
    return cast(Any, kind) if issubclass(kind, Enum) else partial(_exactly, kind)


def _exactly(kind: type, data: Any) -> Any:
    if type(data) is kind is not float:
        return data
    if kind in (int, float) and math.isfinite(data):
        return kind(data)
    raise TypeError(f"expected {kind}")
