"""The server, data saver, position, the downloads, and what leaves the device."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client import Pack
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Tappable, Toggle, fact, icon_button
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Column, Live, Row, gap
from sightmark_client.app.ui.pages import card, heading, menu, menu_row, titled, two_lines
from sightmark_client.app.ui.screens.downloads import model_card, pack_card
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.words import say


def settings_screen(guide: Guide, visit: Visit) -> Widget:
    style = {"spacing": 12, "padding": 16, "colour": theme.SURFACE}

    def data_saver(on: bool) -> list[Widget]:
        words = two_lines(say("data_saver"), say("data_saver_text"), wrap=True)
        return [Tappable(say("data_saver"), guide.toggle_data_saver, words, Toggle(on), **style)]

    def position(on: bool) -> list[Widget]:
        words = two_lines(say("use_position"), say("use_position_text"), wrap=True)
        return [Tappable(say("use_position"), guide.toggle_position, words, Toggle(on), **style)]

    def model(in_use: bool) -> list[Widget]:
        on = card(Row(two_lines(say("model"), say("model_in_use")), Icon("check", 24, theme.GOOD)))
        return [on if in_use else model_card(visit.model)]

    change = partial(guide.setup.open, guide.preferences.pairing)
    body = Column(
        Tappable(
            say("change_guide"),
            change,
            two_lines(say("your_guide"), visit.server),
            Icon("next", 20, theme.MUTED),
            **style,
        ),
        Live(lambda: guide.preferences.data_saver, data_saver),
        Live(lambda: guide.preferences.use_position, position),
        gap(0),
        heading(say("downloads")),
        _packs(visit),
        Live(lambda: visit.model.in_use, model),
        Row(fact("lock", say("privacy"), size=theme.SMALL), padding=(16, 4)),
        spacing=12,
        padding=(theme.MARGIN, 4),
    )
    return titled(say("settings"), guide.back, Scroller(body, guide.navigation.stop))


def _packs(visit: Visit) -> Widget:
    packs = visit.packs

    def row(pack: Pack) -> Widget:
        detail = f"{say('landmarks', count=pack.city.landmarks)} · {wording.size(pack.bytes)}"
        remove = icon_button("trash", say("remove_title", city=pack.city.name), partial(packs.remove, pack))
        words = Icon("check", 22, theme.GOOD), two_lines(pack.city.name, detail)
        return Row(*words, remove, spacing=14, padding=(16, 6, 4, 6))

    def build(_now: object) -> list[Widget]:
        another = menu_row("download", say("download_city"), partial(visit.cities.open, visit.whereabouts.choose))
        return [
            menu(*map(row, (packs.stored or {}).values()), another),
            *(pack_card(packs, city) for city in packs.offers),
        ]

    for pack in (packs.stored or {}).values():
        packs.check(pack.city)
    return Live(lambda: (packs.stored, tuple(packs.offers)), build, spacing=12)
