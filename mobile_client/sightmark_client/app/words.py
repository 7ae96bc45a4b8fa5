"""The app's own words, in the one language that it speaks at a time."""

import errno
from collections.abc import Sequence

from sightmark.errors import PhotoError
from sightmark.translations import translation

_CAUSES = {errno.ENOSPC: "cause_no_space", errno.EACCES: "cause_no_permission", errno.ENOENT: "cause_missing"}

_spoken = translation("app", ())


class WordedPhotoError(PhotoError):
    """Its message is in the user's language already."""


def speak(languages: Sequence[str]) -> None:
    global _spoken
    _spoken = translation("app", languages)


def language() -> str:
    return _spoken.language


def say(key: str, /, *, count: int = 0, **values: str) -> str:
    return _spoken.say(key, count=count, **values)


def number(value: float, decimals: int = 0) -> str:
    return _spoken.number(value, decimals)


def amount(unit: str, value: float, decimals: int = 0) -> str:
    return say(unit, number=number(value, decimals))


def cause_of(error: OSError) -> str:
    return say(_CAUSES[error.errno]) if error.errno in _CAUSES else error.strerror or str(error)
