"""A program's arguments of the wrong type, refused by name before they fail somewhere deep."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from numbers import Real
from os import PathLike
from types import EllipsisType, NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

from sightmark.errors import InputError

T = TypeVar("T", bound=type)
_PLAIN: dict[Any, str] = {
    str: "text",
    int: "a number",
    bool: "True or False",
    PathLike: "a path",
    NoneType: "None",
    EllipsisType: "...",
}


def with_checked_arguments(cls: T) -> T:
    """For parameters that take only text, numbers, flags or paths. Photos and positions have checks of their own."""
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, _checking(method))
    return cls


def _checking(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)
    kinds = {name: _kinds_in(parameter.annotation) for name, parameter in signature.parameters.items()}

    @wraps(method)
    def checked(*args: Any, **options: Any) -> Any:
        given = signature.bind(*args, **options)
        for name, value in given.arguments.items():
            if all(kind in _PLAIN for kind in kinds[name]):
                given.arguments[name] = _checked(name, value, kinds[name])
        return method(*given.args, **given.kwargs)

    return checked


def _kinds_in(annotation: Any) -> tuple[Any, ...]:
    parts = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    return tuple(get_origin(part) or part for part in parts)


def _checked(name: str, value: Any, kinds: tuple[Any, ...]) -> Any:
    if isinstance(value, kinds):
        return value
    if int in kinds and isinstance(value, Real) and math.isfinite(value):  # numpy's, or a float
        return int(float(value))
    if bool in kinds and not isinstance(value, str):  # "no" would be true
        return bool(value)
    raise InputError(f"{name} must be {' or '.join(_PLAIN[kind] for kind in kinds)}, not {value!r:.50}")
