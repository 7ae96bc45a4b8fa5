"""The first page of all: which server?"""

from kivy.core.clipboard import Clipboard
from kivy.metrics import dp
from kivy.uix.widget import Widget

from sightmark_client import Pairing
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.setup import Setup
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Text, button, fact, icon_button
from sightmark_client.app.ui.images import Scene
from sightmark_client.app.ui.layout import Column, Live, Row, gap, narrow
from sightmark_client.app.words import say


def setup_screen(guide: Guide) -> Widget:
    first_run = not guide.navigation.can_go_back
    intro = say("connect_on_phone" if guide.device.is_phone else "connect_on_desktop")
    page = Column(
        None if first_run else Row(icon_button("back", say("back"), guide.back), Widget()),
        Scene(size_hint_y=3),
        gap(8),
        Text(say("welcome" if first_run else "connect_title"), theme.HEADLINE, bold=True, centre=True),
        Text(intro, colour=theme.MUTED, centre=True),
        Widget(size_hint_max_y=dp(40)),
        Live(lambda: guide.setup.offered, lambda offered: [_form(guide.setup, offered)]),
        spacing=10,
        padding=theme.MARGIN,
        fill=True,
    )
    return narrow(page, width=440)


def _form(setup: Setup, offered: Pairing | None) -> Widget:
    address = Field(say("address"), text=offered.server if offered else "", icon="link")
    key = Field(say("key"), icon="lock", secret=True)

    def connect(*_: object) -> None:
        setup.connect(address.input.text, key.input.text)

    def paste() -> None:
        address.input.text = (Clipboard.paste() or "").strip()

    def actions(testing: bool) -> list[Widget]:
        if testing:
            return [button(say("connecting"), lambda: None), button(say("cancel"), setup.cancel, quiet=True)]
        return [button(say("connect"), connect, main=True), button(say("paste_link"), paste, quiet=True)]

    address.input.bind(on_text_validate=connect)
    key.input.bind(on_text_validate=connect)
    return Column(
        # A long address scrolls out of its field, and the user must see where a link leads.
        Column(Text(offered.host, bold=True, centre=True), gap(10)) if offered else None,
        address,
        Live(lambda: setup.wants_key, lambda wanted: [gap(10), key] if wanted else []),
        Live(lambda: setup.problem, lambda text: [gap(12), fact("warning", text, theme.WARNING)] if text else []),
        gap(16),
        Live(lambda: setup.testing, actions, spacing=4),
    )
