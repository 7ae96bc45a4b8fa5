"""Where the app rests: the city, and one large button."""

from functools import partial
from pathlib import Path

from kivy.metrics import dp
from kivy.uix.scrollview import ScrollView
from kivy.uix.widget import Widget

from sightmark_client.app.devices.device import Source
from sightmark_client.app.devices.folders import shot_of
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.state.whereabouts import Readiness
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Action, Tappable, Text, icon_button
from sightmark_client.app.ui.images import Icon, Scene, Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row, centred, gap, narrow
from sightmark_client.app.ui.pages import SIDES, badge, two_lines
from sightmark_client.app.ui.screens.model_card import model_card
from sightmark_client.app.ui.theme import Colour
from sightmark_client.app.words import say

MOST_SAMPLES = 20

_LOOKS: dict[Readiness, tuple[str, Colour]] = {
    Readiness.READY: ("pin", theme.GOOD),
    Readiness.PREPARING: ("download", theme.MUTED),
    Readiness.OFFLINE: ("offline", theme.WARNING),
    Readiness.TROUBLE: ("warning", theme.WARNING),
    Readiness.OUTSIDE: ("pin", theme.ACCENT),
    Readiness.NO_CITY: ("pin", theme.ACCENT),
}


def home_screen(guide: Guide, visit: Visit) -> Widget:
    navigation, where = guide.navigation, visit.whereabouts
    settings = icon_button("settings", say("settings"), partial(navigation.open, Page.SETTINGS))
    hint = say("stays_on_phone" if guide.device.is_phone else "stays_on_desktop")
    invitation = Column(
        Scene(size_hint_y=6, size_hint_max_y=dp(Scene.LARGEST)),
        gap(20),
        Text(say("point"), 22, bold=True, centre=True),
        gap(6),
        Text(hint, 14, theme.MUTED, centre=True),
        fill=True,
    )
    invitation.add_widget(Widget(size_hint_y=0.5), index=len(invitation.children))
    invitation.add_widget(Widget(size_hint_y=0.5))
    body = Column(
        Live(lambda: (where.readiness, where.summary), lambda now: [_city(guide, visit, now[0], *now[1])]),
        Live(lambda: len(guide.journal.waiting), lambda count: [gap(8), _queue(guide, count)] if count else []),
        Live(lambda: visit.model.worth_asking, lambda ask: [gap(8), model_card(visit.model)] if ask else []),
        invitation,
        padding=SIDES,
        fill=True,
    )
    brand = Icon("logo", 26, theme.ACCENT), Text("Sightmark", 20, bold=True)
    top = Row(*brand, settings, spacing=10, padding=(theme.MARGIN, 8, 8, 8))
    return narrow(Column(top, body, _samples(guide) if guide.samples else None, _buttons(guide), fill=True))


def _city(guide: Guide, visit: Visit, readiness: Readiness, title: str, detail: str) -> Widget:
    icon, colour = _LOOKS[readiness]
    action: Action = partial(visit.cities.open, visit.whereabouts.choose)
    if readiness is Readiness.TROUBLE:
        action = partial(guide.setup.open, guide.preferences.pairing)
    content = badge(icon, colour), two_lines(title, detail, colour=colour, wrap=True), Icon("down", 24, theme.MUTED)
    return Tappable(say("change_city"), action, *content, spacing=12, padding=12, colour=theme.SURFACE)


def _queue(guide: Guide, count: int) -> Widget:
    text = Text(say("photos_waiting", count=count), 14)
    content = Icon("history", 20, theme.ACCENT), text, Icon("next", 20, theme.MUTED)
    show = partial(guide.navigation.open, Page.HISTORY)
    return Tappable(say("waiting_photos"), show, *content, spacing=12, padding=(24, 14, 14, 14), colour=theme.SURFACE)


def _samples(guide: Guide) -> Widget:
    def sample(path: Path) -> Widget:
        ask = partial(guide.photo_chosen, shot_of(path, Source.SAMPLE))
        picture = Thumbnail(partial(guide.pictures.get, path), 68)
        return Tappable(path.name, ask, picture, size_hint_x=None, width=picture.width)

    strip = Row(*map(sample, guide.samples[:MOST_SAMPLES]), spacing=8, padding=SIDES, size_hint_x=None)
    strip.bind(minimum_width=strip.setter("width"))
    view = ScrollView(do_scroll_y=False, bar_width=0, size_hint_y=None, height=dp(68))
    view.add_widget(strip)
    return Column(Row(Text(say("try_sample"), theme.SMALL, theme.MUTED, bold=True), padding=SIDES), view, spacing=8)


def _buttons(guide: Guide) -> Widget:
    def side(icon: str, label: str, action: Action) -> Widget:
        disc = centred(icon_button(icon, label, action, size=56, colour=theme.SURFACE))
        return Column(gap(16), disc, Text(label, 12, theme.MUTED, centre=True), spacing=4)

    return Row(
        side("gallery", say("gallery" if guide.device.is_phone else "open_file"), guide.pick_photo),
        shutter(guide.take_photo),
        side("history", say("history"), partial(guide.navigation.open, Page.HISTORY)),
        padding=(theme.MARGIN, 14, theme.MARGIN, 18),
    )


def shutter(action: Action) -> Widget:
    disc = icon_button("camera", say("take_photo"), action, size=76, colour=theme.ACCENT, ink=theme.ON_ACCENT)
    return Row(disc, padding=8, colour=(*theme.ACCENT[:3], 0.18), radius=46, size_hint_x=None, width=dp(92))
