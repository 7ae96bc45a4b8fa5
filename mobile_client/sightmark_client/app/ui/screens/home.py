"""Where the app rests: the city and its landmarks, and one large button."""

from functools import partial
from pathlib import Path

from kivy.metrics import dp
from kivy.uix.widget import Widget

from sightmark_client import Landmark
from sightmark_client.app.devices.device import Source
from sightmark_client.app.devices.folders import shot_of
from sightmark_client.app.state.directory import Directory
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.landmarks import Entry
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.state.pictures import on_disk
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.state.whereabouts import Readiness
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Action, Meter, Tappable, Text, fact, icon_button, picture_button
from sightmark_client.app.ui.images import Icon, Scene, Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row, centred, gap, narrow
from sightmark_client.app.ui.pages import heading, menu, menu_row, strip
from sightmark_client.app.ui.screens.downloads import model_card, pack_card
from sightmark_client.app.ui.screens.listing import listing
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.ui.theme import Colour
from sightmark_client.app.words import number, say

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
    navigation, journal, where = guide.navigation, guide.journal, visit.whereabouts

    def listed() -> Directory | None:
        directory = visit.directory
        if directory and not navigation.home.scrolled:  # Further down, tiles would change places under the finger.
            directory.move(where.position)
        return directory if directory and directory.known else None

    city = Live(lambda: (where.readiness, where.summary, visit.pack), lambda _now: [_city(guide, visit)])
    settings = icon_button("settings", say("settings"), partial(navigation.open, Page.SETTINGS))
    content = Column(
        Live(lambda: (len(journal.new), len(journal.waiting)), lambda counts: _news(guide, *counts)),
        _download(visit),
        _samples(guide) if guide.samples else None,
        Live(listed, lambda directory: _landmarks(guide, visit, directory) if directory else _invitation(guide)),
        padding=(theme.MARGIN, 4, theme.MARGIN, 16),
    )
    top = Row(city, settings, padding=(theme.MARGIN, 12, 8, 12))
    return Column(
        narrow(Column(top, Scroller(content, navigation.home), fill=True), width=theme.WIDE), _buttons(guide), fill=True
    )


def _city(guide: Guide, visit: Visit) -> Widget:
    readiness, (title, detail) = visit.whereabouts.readiness, visit.whereabouts.summary
    icon, colour = _LOOKS[readiness]
    if visit.pack and readiness is not Readiness.TROUBLE:
        icon, colour = "offline" if readiness is Readiness.OFFLINE else "check", theme.GOOD
        detail = f"{say('works_offline')} · {say('landmarks', count=visit.pack.city.landmarks)}"
    action: Action = partial(visit.cities.open, visit.whereabouts.choose)
    if readiness is Readiness.TROUBLE:
        action = partial(guide.setup.open, guide.preferences.pairing)
    named = visit.whereabouts.city and title == visit.whereabouts.city.name  # A sentence is never cut short.
    headline = Text(title, 24, bold=True, one_line=True) if named else Text(title, 20, bold=True)
    words = Column(headline, fact(icon, detail, colour, size=theme.SMALL), spacing=4)
    return Tappable(say("change_city"), action, words, Row(Icon("down", 24), padding=12, hug=True))


def _download(visit: Visit) -> Widget:
    """One question at a time, and the city's first."""

    def asked() -> tuple[str | None, bool]:
        city = visit.directory.city if visit.directory else ""
        return (city, False) if visit.packs.worth_asking(city) else (None, visit.model.worth_asking)

    def build(now: tuple[str | None, bool]) -> list[Widget]:
        city, model = now
        return [pack_card(visit.packs, city), gap(16)] if city else [model_card(visit.model), gap(16)] if model else []

    return Live(asked, build)


def _news(guide: Guide, new: int, waiting: int) -> list[Widget]:
    show = partial(guide.navigation.open, Page.HISTORY)
    rows = [
        menu_row("sparkle", say("new_answers", count=new), show, ink=theme.ACCENT) if new else None,
        menu_row("history", say("photos_waiting", count=waiting), show) if waiting else None,
    ]
    return [menu(*rows), gap(16)] if any(rows) else []


def _landmarks(guide: Guide, visit: Visit, directory: Directory) -> list[Widget]:
    def tally() -> tuple[int, int]:
        city = visit.whereabouts.city
        total = max(city.landmarks if city else 0, directory.known, 1)
        return min(len(visit.seen(directory.city)), total), total

    def title(now: tuple[bool, tuple[int, int]]) -> list[Widget]:
        by_distance, (seen, total) = now
        count = Text(say("seen_of", count=seen, total=number(total)), theme.SMALL, theme.MUTED, hug=True)
        return [Row(heading(say("near_you" if by_distance else "all_landmarks")), count)]

    def show(landmark: Landmark) -> None:
        guide.navigation.open(Page.LANDMARK, Entry(directory.city, landmark))

    return [
        Live(lambda: (directory.by_distance, tally()), title),
        gap(8),
        Meter(lambda: tally()[0] / tally()[1], theme.GOOD, height=4),
        gap(14),
        listing(guide, visit, directory, show),
        gap(16),
        _promise(guide),
    ]


def _invitation(guide: Guide) -> list[Widget]:
    scene = Scene(size_hint_y=None, height=dp(Scene.LARGEST))
    return [gap(56), scene, gap(20), Text(say("point"), 22, bold=True, centre=True), gap(6), _promise(guide)]


def _promise(guide: Guide) -> Widget:
    return Text(say("stays_on_phone" if guide.device.is_phone else "stays_on_desktop"), 14, theme.MUTED, centre=True)


def _samples(guide: Guide) -> Widget:
    def sample(path: Path) -> Widget:
        ask = partial(guide.photo_chosen, shot_of(path, Source.SAMPLE))
        return picture_button(path.name, ask, Thumbnail(guide.pictures, on_disk(path), 64))

    return Column(heading(say("try_sample")), strip(*map(sample, guide.samples[:MOST_SAMPLES])), gap(8), spacing=10)


def _buttons(guide: Guide) -> Widget:
    def side(icon: str, label: str, action: Action) -> Widget:
        words = Column(centred(Icon(icon, 26)), Text(label, 12, theme.MUTED, centre=True), spacing=4)
        return Tappable(label, action, words, padding=(0, 10))

    row = Row(
        side("gallery", say("gallery" if guide.device.is_phone else "open_file"), guide.pick_photo),
        shutter(guide.take_photo),
        side("history", say("history"), partial(guide.navigation.open, Page.HISTORY)),
        size_hint_max_x=dp(theme.COLUMN),
    )
    return Column(centred(row), padding=(theme.MARGIN, 8), colour=theme.SURFACE, radius=0)


def shutter(action: Action) -> Widget:
    disc = icon_button("camera", say("take_photo"), action, size=64, colour=theme.ACCENT, ink=theme.ON_ACCENT)
    return Row(disc, padding=6, colour=(*theme.ACCENT[:3], 0.18), radius=38, hug=True)
