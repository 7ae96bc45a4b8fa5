"""A photo and how it stands: being asked about, waiting, not known, or (in `answer`) named."""

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.floatlayout import FloatLayout
from kivy.uix.widget import Widget

from sightmark.arrays import Pixels
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.journal import PHOTO_SIDE
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.viewer import Viewer
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Meter, Tappable, Text, button, fact, icon_button
from sightmark_client.app.ui.images import PhotoView
from sightmark_client.app.ui.layout import Column, Live, Row, gap, scrolling
from sightmark_client.app.ui.pages import badge, card, two_lines
from sightmark_client.app.ui.screens.answer import answer_parts, cost_line, other_options
from sightmark_client.app.words import say

PANE = 420


def sighting_screen(guide: Guide, visit: Visit) -> Widget:
    back = icon_button("back", say("back"), guide.back, colour=theme.SHADE)
    screen = FloatLayout()
    screen.bind(top=lambda _screen, top: setattr(back, "pos", (dp(12), top - dp(12 + theme.TOUCH))))
    viewer = visit.viewer

    def arrangement() -> object:  # Another landmark starts at the top again.
        return Window.width >= dp(theme.TWO_PANES), viewer.shown

    screen.add_widget(Live(arrangement, lambda _now: [_panes(guide, viewer)], fill=True))
    screen.add_widget(back)
    return screen


def _panes(guide: Guide, viewer: Viewer) -> Widget:
    def pixels() -> Pixels | None:
        photo = viewer.sighting and guide.pictures.get(guide.journal.photo_path(viewer.sighting.id), side=PHOTO_SIDE)
        return photo.rgb if photo else None

    def standing() -> tuple[Sighting | None, bool]:  # None while there is only progress to show.
        return (None, True) if viewer.stage else (viewer.sighting, False)

    photo = PhotoView(pixels, lambda: viewer.shown.region if viewer.shown else None)
    body = Live(standing, lambda now: _body(guide, viewer, now[0]), spacing=12, padding=theme.MARGIN)
    footer = Live(standing, lambda now: _footer(guide, viewer, now[0]), spacing=4, padding=(theme.MARGIN, 10))
    if Window.width >= dp(theme.TWO_PANES):
        return Row(photo, Column(scrolling(body), footer, size_hint_x=None, width=dp(PANE), fill=True), fill=True)
    view = scrolling(Column(photo, body))
    photo.size_hint_y = None
    view.bind(size=lambda _view, size: setattr(photo, "height", min(size[0] * 0.75, size[1] * 0.45)))
    return Column(view, footer, fill=True)


def _body(guide: Guide, viewer: Viewer, sighting: Sighting | None) -> list[Widget | None]:
    if sighting is None:
        return [
            Text(say("taking_a_look"), theme.HEADLINE, bold=True),
            Meter(lambda: viewer.stage.value[1] if viewer.stage else 1),
            Live(lambda: viewer.stage, lambda stage: [Text(say(stage.value[0]), colour=theme.MUTED)] if stage else []),
        ]
    if shown := viewer.shown:
        return answer_parts(guide, viewer, sighting, shown)
    icon = {Status.NEEDS_CITY: "pin", Status.WAITING: "offline", Status.ANSWERED: "question", Status.NO_DETAIL: "sun"}
    heading = Row(
        badge(icon.get(sighting.status, "warning")), Text(wording.headline(sighting), 22, bold=True), spacing=14
    )
    parts = [heading, Text(wording.explanation(sighting), colour=theme.MUTED)]
    if tips := wording.tips(sighting):
        parts.append(card(*(fact("check", tip, theme.TEXT, size=14) for tip in tips)))
    if sighting.city_name and sighting.status is not Status.NO_DETAIL:
        parts.append(_city(viewer, sighting))
    if sighting.answer:
        parts += [*other_options(guide, viewer, sighting, say("might_be")), gap(0), cost_line(sighting)]
    return parts


def _city(viewer: Viewer, sighting: Sighting) -> Widget:
    words = two_lines(sighting.city_name, say("searched_here" if sighting.answer else "will_search_here"))
    change = Text(say("change"), colour=theme.ACCENT, bold=True, hug=True)
    return Tappable(say("change_city"), viewer.change_city, words, change, spacing=12, padding=16, colour=theme.SURFACE)


def _footer(guide: Guide, viewer: Viewer, sighting: Sighting | None) -> list[Widget]:
    if sighting is None:
        return [button(say("cancel"), viewer.discard)]
    discard = button(say("discard"), viewer.discard)
    if sighting.status is Status.NEEDS_CITY:
        if sighting.city:
            return [Row(discard, button(say("search"), viewer.search, icon="search", main=True), spacing=10)]
        return [Row(discard, button(say("choose_city"), viewer.change_city, main=True), spacing=10)]
    again = button(say("take_another"), guide.take_photo, icon="camera", main=True)
    if sighting.status in (Status.WAITING, Status.FAILED):
        return [Row(discard, button(say("try_now"), viewer.search), spacing=10), gap(2), again]
    gallery = icon_button("gallery", say("choose_another"), guide.pick_photo, colour=theme.RAISED)
    return [Row(gallery, again, spacing=10)]
