import json
from pathlib import Path
from string import Formatter

import pytest

from sightmark import translations
from sightmark.languages import accepted, best_language, is_right_to_left
from sightmark.translations import languages, translation


@pytest.mark.parametrize(
    ("header", "offered", "chosen"),
    [
        ("pt-BR", "en pt", "pt"),
        ("pt-BR", "pt pt-BR", "pt-BR"),
        ("pt-PT", "pt-BR pt", "pt"),
        ("pt, en;q=0.5", "en pt-BR", "pt-BR"),
        ("en;q=0.5, NL_be ; Q=0.9", "en nl", "nl"),
        ("sv, de;q=0.8, en;q=0.8", "en de", "de"),
        ("de;q=0, fr;q=nan, es;q=9, ja;q=", "de fr es ja", None),
        ("zh-TW", "zh zh-Hant", "zh-Hant"),
        ("zh-Hant-HK", "zh-CN zh-TW", "zh-TW"),
        ("zh-CN", "zh-Hant zh", "zh"),
        ("zh-TW, en", "en zh", "zh"),
        ("sr-Latn-RS", "sr-RS sr-Latn", "sr-Latn"),
        ("de-CH-1996", "de de-CH", "de-CH"),
        ("iw", "he", "he"),
        ("*", "en", None),
        ("../en, <b>, ;;, é, fr", "en fr", "fr"),
        ("de," + "x" * 10**6 + ",fr", "fr de", "de"),
        ("," * 254 + "fry", "fr", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_header_chooses(header, offered, chosen):
    assert best_language(accepted(header), offered.split()) == chosen


def test_direction_follows_the_script():
    assert [is_right_to_left(tag) for tag in ("ar-EG", "pa-Arab", "sd-Deva", "en")] == [True, True, False, False]


def test_a_language_without_a_file_gets_the_next_or_english():
    assert translation("app", accepted("tlh, de-AT;q=0.5")).language == "de"
    assert translation("guide", accepted("tlh")).language == "en"


def stored(language):
    return json.loads(Path(translations.__file__).with_name(f"{language}.json").read_bytes())


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("section", ["app", "guide"])
@pytest.mark.parametrize("language", languages())
def test_every_file_has_the_keys_and_placeholders_of_the_english_one(language, section):
    file, english = stored(language), stored("en")[section]
    assert translation(section, [language]).language == language
    assert file[section].keys() == english.keys()
    for key, message in file[section].items():
        if isinstance(english[key], str):
            assert message and placeholders(message) == placeholders(english[key]), key
        else:
            assert message.keys() == {*file["plurals"], "other"}, key
            wanted = placeholders(english[key]["other"])
            assert placeholders(message["other"]) == wanted, key
            assert all(placeholders(form) | {"count"} == wanted | {"count"} for form in message.values()), key
