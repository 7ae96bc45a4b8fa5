"""The app's and the guide's own words: one JSON file a language, named by its tag. docs/languages.md has the format."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from gettext import c2py
from pathlib import Path
from typing import Literal, TypeAlias

from sightmark.languages import best_language

FALLBACK = "en"

Section: TypeAlias = Literal["app", "guide"]
Message: TypeAlias = str | Mapping[str, str]  # A text with {placeholders}, or one for each plural form.

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Translation:
    """One section in one language. What its file lacks is in English."""

    language: str
    messages: Mapping[str, Message]
    plurals: Mapping[str, Callable[[int], int]]  # Whether a count takes a form, by CLDR's name. The rest are "other".
    separators: Mapping[int, str]  # For the "." and "," of an English number.

    def say(self, key: str, /, *, count: int = 0, **values: str) -> str:
        """`count` chooses the plural form, and fills `{count}`."""
        message = self.messages[key]
        if not isinstance(message, str):
            form = next((form for form, applies in self.plurals.items() if applies(count)), "other")
            message = message.get(form, message["other"])
        return message.format(count=self.number(count), **values)

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}".translate(self.separators)


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.json")))


def translation(section: Section, wanted: Sequence[str]) -> Translation:
    """In the best of the `wanted` languages, such as `sightmark.languages.accepted(header)`, or else in English."""
    return _load(section, best_language(wanted, languages()) or FALLBACK)


@cache
def _load(section: Section, language: str) -> Translation:
    stored = json.loads((_FOLDER / f"{language}.json").read_bytes())
    english = {} if language == FALLBACK else _load(section, FALLBACK).messages
    plurals = {form: c2py(rule) for form, rule in stored["plurals"].items()}
    separators = {ord("."): stored["decimal"], ord(","): stored["thousands"]}
    return Translation(language, {**english, **stored[section]}, plurals, separators)
