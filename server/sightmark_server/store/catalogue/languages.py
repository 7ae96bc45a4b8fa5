"""Which language an operator means, by its code or its name. Babel knows them."""

from functools import cache

from babel import Locale, localedata
from babel.core import get_global

from sightmark.errors import InputError
from sightmark.languages import language_tag
from sightmark_server.store.catalogue.names import search_text

_NAMED_IN = ("ru", "ja", "zh", "nl", "pt", "it", "de", "fr", "es", "en")  # the last counts most
_LONGEST = 40


def clean_language(text: str) -> str:
    if tag := language_of(text, rare=True):
        return tag
    raise InputError(f"{text[:_LONGEST]!r} is not a language: give a code such as nl, ja or pt-BR")


def language_of(text: str, *, rare: bool = False) -> str | None:
    """`nl` for NL, nld and Dutch. Only with `rare` are such codes as `alt` (Southern Altai) and `new` languages."""
    if len(text) > _LONGEST:
        return None
    spelled = "-".join(text.replace("_", " ").split())
    if (tag := language_tag(spelled)) and len(tag) == len(spelled):  # and so nothing was cut off
        code, *rest = tag.split("-")
        if len(code) == 3 and len(short := get_global("language_aliases").get(code, "")) == 2:
            code = short
        english = Locale("en")
        known = localedata.exists(code) or (rare and code in english.languages)
        if known and all(part in english.territories or part in english.scripts for part in rest):
            return "-".join((code, *rest))
    return _by_name().get(search_text(spelled))


def name_of(tag: str) -> str:
    return str(Locale("en").languages.get(tag.partition("-")[0], tag))


@cache
def _by_name() -> dict[str, str | None]:
    names = (each for locale in _NAMED_IN for each in Locale(locale).languages.items())
    return {search_text("-".join(name.split())): language_tag(code) for code, name in names if localedata.exists(code)}
