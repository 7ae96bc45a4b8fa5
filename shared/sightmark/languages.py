"""Language tags (BCP 47), and choosing the one that suits a reader."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import NamedTuple

from sightmark.errors import InputError

HEADER_LIMIT = 256  # Characters of Accept-Language that are read: some twenty languages.

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?((?:-[a-z0-9]{1,8})*)")
_WEIGHT = re.compile(r"\s*q\s*=\s*([01](?:\.[0-9]*)?|\.[0-9]+)\s*", re.IGNORECASE)
_SAME = {"iw": "he", "in": "id", "ji": "yi", "no": "nb", "tl": "fil"}  # Older codes that devices still give.
_TRADITIONAL_CHINESE = ("TW", "HK", "MO")
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}
_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"}


class _Parts(NamedTuple):
    language: str
    script: str
    region: str


def language_tag(text: str) -> str | None:
    """The usual spelling (`pt-BR` for `PT_br`) of a language, script and region; None if the text is no tag."""
    found = _TAG.fullmatch(text.strip().lower().replace("_", "-"))
    return found and "-".join(filter(None, (found[1], (found[2] or "").title(), (found[3] or "").upper())))


def accepted(header: str | None) -> tuple[str, ...]:
    """The languages of an Accept-Language header, best first. What cannot be read is passed over."""
    header = header or ""
    items = header[:HEADER_LIMIT].split(",")
    weighted = []
    for item in items[:-1] if len(header) > HEADER_LIMIT else items:
        text, _, parameter = item.partition(";")
        weight = _WEIGHT.fullmatch(parameter or "q=1")
        if weight and float(weight[1]) > 0 and (tag := language_tag(text)):
            weighted.append((tag, float(weight[1])))
    return tuple(dict.fromkeys(tag for tag, _ in sorted(weighted, key=lambda each: -each[1])))


def preferred(text: str) -> tuple[str, ...]:
    """`accepted` for what a caller has typed, where a mistake is worth an error. "" and "*" are no preference."""
    if not (languages := accepted(text)) and text.strip() not in ("", "*"):
        raise InputError(f"{text[:40]!r} is not a language: give a code such as nl, ja or pt-BR")
    return languages


def best_language(wanted: Sequence[str], offered: Iterable[str]) -> str | None:
    """The nearest form on offer of the first wanted language that is on offer at all. Of equals, the first."""
    forms = {tag: _parts(tag) for tag in offered}
    for want in map(_parts, wanted):
        if nearness := {tag: _nearness(want, form) for tag, form in forms.items() if form.language == want.language}:
            return max(nearness, key=nearness.__getitem__)
    return None


def choose_text(
    wanted: Sequence[str], default: str, language: str | None, translations: Mapping[str, str]
) -> tuple[str, str | None]:
    """The text for a reader, and its language. `language` is that of the default text, where it is known.

    An unknown one competes as English, so that "en, nl" is not answered in Dutch.
    """
    own = [language or "en"] if default else []
    best = best_language(wanted, [*own, *translations])
    return (translations[best], best) if best and best in translations else (default, language)


def is_right_to_left(tag: str) -> bool:
    language, script, _ = _parts(tag)
    return script in _RIGHT_TO_LEFT_SCRIPTS if script else language in _RIGHT_TO_LEFT


def _parts(tag: str) -> _Parts:
    language, *rest = tag.split("-")
    script = next((part for part in rest if len(part) == 4), "")
    region = next((part for part in rest if len(part) < 4), "")
    if language == "zh" and not script:
        script = "Hant" if region in _TRADITIONAL_CHINESE else "Hans"
    return _Parts(_SAME.get(language, language), script, region)


def _nearness(want: _Parts, form: _Parts) -> tuple[bool, ...]:
    """The script counts before the region, and a form that names none before one that names another."""
    return form.script == want.script, not form.script, form.region == want.region, not form.region


def searchable(text: str) -> str:
    """Without case or accents, so that `timisoara` finds `Timișoara`."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return letters if letters.isascii() else "".join(filterfalse(unicodedata.combining, letters))
