"""Reading JSON from outside into frozen dataclasses."""

import math
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from sightmark.errors import InputError

T = TypeVar("T")

# What reading JSON of the wrong shape into a record can raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, InputError)


def from_json(kind: type[T], data: object) -> T:
    """Checks every type, since JSON comes from outside. A field that is null or missing takes its default, if any."""
    return cast(T, _read(kind, data))


def _read(kind: Any, data: Any) -> object:
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, UnionType):  # Always `X | None`.
        return None if data is None else _read(parts[0], data)
    if origin in (list, tuple) and isinstance(data, list):
        kinds = parts[:1] * len(data) if origin is list or ... in parts else parts
        return origin(_read(*pair) for pair in zip(kinds, data, strict=True))
    if origin is dict:
        return {_read(parts[0], key): _read(parts[1], value) for key, value in data.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        given = [f for f in fields(kind) if data.get(f.name) is not None or f.default is f.default_factory is MISSING]
        return kind(**{each.name: _read(each.type, data[each.name]) for each in given})
    if issubclass(kind, Enum) or type(data) is kind is not float:
        return kind(data)
    if kind in (int, float) and math.isfinite(data):
        return kind(data)
    raise TypeError(f"expected {kind}")
