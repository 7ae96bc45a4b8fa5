"""The server, data saver, position, the learned model, and what leaves the device."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Tappable, Toggle, fact
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Column, Live, Row, scrolling
from sightmark_client.app.ui.pages import card, titled, two_lines
from sightmark_client.app.ui.screens.model_card import model_card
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
        Live(lambda: visit.model.in_use, model),
        Row(fact("lock", say("privacy"), size=theme.SMALL), padding=(16, 4)),
        spacing=12,
        padding=(theme.MARGIN, 4),
    )
    return titled(say("settings"), guide.back, scrolling(body))
