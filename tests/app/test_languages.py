import errno
import re
from pathlib import Path

import pytest

import sightmark_client
from sightmark.errors import InputError, PhotoError
from sightmark.geo import Position
from sightmark.translations import translation
from sightmark_client.app import words
from sightmark_client.app.state import wording
from sightmark_client.locales import system_languages


@pytest.mark.parametrize(
    ("variables", "found"),
    [
        ({"LANGUAGE": "pt_BR:de", "LANG": "en_US.UTF-8"}, ("pt-BR", "de")),
        ({"LANGUAGE": "", "LC_ALL": "de_AT@euro", "LANG": "fr_FR"}, ("de-AT",)),
        ({"LANGUAGE": "", "LC_ALL": "C.UTF-8"}, ()),
    ],
)
def test_the_desktops_languages(variables, found, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert system_languages() == found


def test_the_files_hold_exactly_what_the_app_says():
    source = "".join(path.read_text("utf-8") for path in Path(sightmark_client.__file__).parent.glob("app/**/*.py"))
    keys = translation("app", ()).messages.keys()
    assert set(re.findall(r"""(?:say|amount)\(["'](\w+)""", source)) <= keys
    assert keys <= set(re.findall(r"""["'](\w+)["']""", source))


def test_figures_plurals_and_failures():
    words.speak(["de"])
    assert wording.way(Position(0, 0), Position(0.01, 0.01)) == "1,6\xa0km nordöstlich"
    assert wording.size(2048) == "2.048 Byte"
    assert wording.moment(1773576000).startswith(("15. März 2026", "16. März 2026"))
    assert wording.problem(OSError(errno.ENOSPC, "No space")).endswith(": Der Speicher ist voll.")
    assert wording.problem(PhotoError("not a JPEG")).startswith("Es ist beschädigt")
    assert wording.problem(InputError("https_proxy is bad")) == "Etwas ist schiefgegangen (https_proxy is bad)."
    words.speak(["fr"])
    assert [words.say("landmarks", count=count) for count in (0, 2)] == ["0 monument", "2 monuments"]


@pytest.mark.parametrize("language", ["de", "en", "es", "fr", "ja", "zh"])  # Others may lean on the device's.
def test_the_apps_words_need_no_installed_font(language):
    import tests.app.driver  # noqa: F401 (configures Kivy)
    from sightmark_client.app.ui import fonts

    words.speak([language])
    own = fonts._PACKAGED / f"{language}.otf"
    for char in set(str(translation("app", [language]).messages)) - {" "}:
        assert fonts._has(fonts._ROBOTO, char) or fonts.fallback_font(char) == str(own), char


def test_japanese_fills_its_lines_and_none_starts_with_a_closing_mark():
    import tests.app.driver  # noqa: F401 (configures Kivy)
    from sightmark_client.app.ui.controls import Text

    text = "Wi-Fi 写真は、「ここ」です。" * 3
    for width in range(120, 200, 7):
        label = Text(text)
        label.width = width
        label.texture_update()
        lines = [line.words[0].text.replace("\u200b", "").replace(" ", "") for line in label._label._cached_lines]
        assert "".join(lines) == text.replace(" ", "")
        assert all(len(line) > 5 and line[0] not in "、」。" and line[-1] != "「" for line in lines[:-1])
        assert len(lines[-1]) >= 3


def test_the_app_follows_the_devices_language(launch, relay, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "sv:ja_JP")
    app = launch()
    app.type("アドレスまたはリンク", "two words")
    app.tap("接続")
    app.see("サーバーのアドレスでも")
    app.type("アドレスまたはリンク", relay.url)
    app.tap("接続")
    app.see("都市を選ぶ")

    monkeypatch.setenv("LANGUAGE", "de")
    app.pause_and_resume()
    app.see("Ihr Foto bleibt auf diesem Handy.")


def test_an_answer_has_the_cover_and_follows_the_language_also_in_the_history(
    visit_village, village, town, building, monkeypatch
):
    asked = village.operator.post(
        "/v1/search", params={"city": village.id}, content=town.views[building.id].read_bytes()
    )
    (cover,) = {photo["id"] for photo in village.get("/photos")["photos"]} - {asked.json()["match"]["photo"]}
    texts = {"names": {"nl": "Toren", "ja": "時計塔"}, "descriptions": {"nl": "Hoog."}}
    village.change(f"/landmarks/{building.id}", cover=cover, **texts)
    monkeypatch.setenv("LANGUAGE", "nl_BE")
    app = visit_village()
    app.until(lambda: app.tiles == ["Toren"])
    app.photograph(town.views[building.id])
    app.see("Hoog.")
    assert app.shows("Toren")
    app.pictures()
    shown = app.guide.journal.thumbnail_path(app.latest.id, app.latest.match.photo).read_bytes()
    assert app.latest.match.photo != cover
    assert shown == app.guide.visit.client.thumbnail(village.id, cover)

    app.press_back()
    monkeypatch.setenv("LANGUAGE", "ja")
    app.pause_and_resume()
    app.until(lambda: app.tiles == ["時計塔"])
    app.tap("履歴")
    app.tap("Toren")
    app.see("時計塔")
    assert app.shows(building.description)
