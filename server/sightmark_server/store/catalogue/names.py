"""Operators' text: ids, names, descriptions and links."""

import re
import unicodedata
from collections.abc import Callable
from itertools import chain, count
from urllib.parse import urlsplit

from sightmark.errors import InputError
from sightmark.languages import searchable

MAX_NAME = 255  # characters, as in a folder's name
MAX_DESCRIPTION = 10_000
MAX_LINK = 2000
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_text(text: str, what: str, limit: int) -> str:
    """The one form of text that systems spell in several ways, such as an accent in a macOS folder's name."""
    if len(text) > 4 * limit or len(text := unicodedata.normalize("NFC", text).strip()) > limit:
        raise InputError(f"{what} has at most {limit} characters")
    if found := _UNSTORABLE.search(text):
        raise InputError(f"{what} cannot hold {found.group()!a}, which is a control character or not UTF-8")
    return text


def clean_name(text: str, kind: str) -> str:
    if not (name := " ".join(clean_text(text, f"a {kind}'s name", MAX_NAME).split())):
        raise InputError(f"a {kind}'s name cannot be empty")
    return name


def clean_id(text: str, kind: str) -> str:
    """An id, which has to serve as one step of a URL's path."""
    cleaned = clean_text(text, f"a {kind}'s id", MAX_NAME)
    if cleaned in ("", ".", "..") or re.search("[\t\n\r]", cleaned):
        raise InputError(f"{text!r} cannot be a {kind}'s id: it is empty or only dots, or holds a tab or line break")
    return cleaned


def clean_link(text: str | None) -> str | None:
    if not (link := clean_text(text or "", "a link", MAX_LINK)):
        return None
    try:
        parts = urlsplit(link)
        on_the_web = parts.scheme in ("http", "https") and bool(parts.hostname)
    except ValueError:
        on_the_web = False
    if not on_the_web:
        raise InputError(f"{link!r} is not a web address: a link starts with https:// or http://")
    return link


def storable(text: str) -> str:
    """For text that is only a label or a filter, and so no reason to refuse anything."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", unicodedata.normalize("NFC", text[-MAX_LINK:]))


def folded_city(city: str) -> str:
    """`Oxford` and `oxford` are one city."""
    return storable(city).strip().casefold()


def name_from_id(text: str) -> str:
    """`all_souls` becomes `All Souls`. Capitals that the operator chose are kept."""
    words = text.replace("_", " ").split() or [text]
    return " ".join(word[0].title() + word[1:] if text.islower() else word for word in words)


def free_id(name: str, kind: str, is_taken: Callable[[str], object]) -> str:
    """An id for something that was given only a name: the name itself, or else `NAME 2` and so on."""
    name = clean_name(name, kind)
    numbered = (f"{name[: MAX_NAME - 10]} {number}" for number in count(2))
    return clean_id(next(each for each in chain([name], numbered) if not is_taken(each)), kind)


def search_text(*texts: str) -> str:
    return searchable(storable(" ".join(texts))).strip()
