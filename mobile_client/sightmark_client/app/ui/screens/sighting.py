"""A photo and how it stands: being asked about, waiting, missed, or (in `answer`) named."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark.answer import Region
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.viewer import Viewer
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Meter, Tappable, Text, button, fact, icon_button
from sightmark_client.app.ui.layout import Live, Row, gap
from sightmark_client.app.ui.pages import badge, card, menu, menu_row, two_lines
from sightmark_client.app.ui.screens.answer import answer_parts, verdict_row
from sightmark_client.app.ui.screens.choice import guess_rows
from sightmark_client.app.ui.screens.hero import hero_page
from sightmark_client.app.words import say

_ICONS = {Status.NEEDS_CITY: "pin", Status.WAITING: "offline", Status.ANSWERED: "question", Status.NO_DETAIL: "sun"}


def sighting_screen(guide: Guide, visit: Visit) -> Widget:
    viewer = visit.viewer
    photo = guide.journal.photo(viewer.id)

    def standing() -> Sighting | None:
        """None while there is only progress to show."""
        return None if viewer.stage else viewer.sighting

    def region() -> Region | None:
        if (sighting := viewer.sighting) is None:
            return None
        return sighting.match.region if sighting.match else sighting.crop

    return hero_page(
        guide,
        lambda: photo if viewer.sighting else None,
        lambda: Live(standing, partial(_body, guide, visit), spacing=14, padding=(theme.MARGIN, 16)),
        lambda: Live(standing, partial(_footer, guide, viewer), spacing=4, padding=(theme.MARGIN, 10)),
        region,
    )


def _body(guide: Guide, visit: Visit, sighting: Sighting | None) -> list[Widget | None]:
    viewer = visit.viewer
    if sighting is None:
        return [
            Text(say("taking_a_look"), theme.HEADLINE, bold=True),
            Meter(lambda: viewer.stage.value[1] if viewer.stage else 1),
            Live(lambda: viewer.stage, lambda stage: [Text(say(stage.value[0]), colour=theme.MUTED)] if stage else []),
        ]
    parts = (
        answer_parts(guide, visit, sighting, sighting.landmark) if sighting.landmark else _miss(guide, visit, sighting)
    )
    if sighting.answer or sighting.status is Status.NO_DETAIL:
        again = menu_row("again", say("ask_again"), viewer.search) if sighting.status is Status.ANSWERED else None
        offer = _offer(visit, sighting) if sighting.landmark else None
        parts.append(menu(offer, again, menu_row("trash", say("delete"), viewer.delete)))
    if sighting.answer:
        parts.append(Row(fact("lock", wording.cost(sighting), size=theme.SMALL), padding=(18, 0)))
    return parts


def _miss(guide: Guide, visit: Visit, sighting: Sighting) -> list[Widget | None]:
    headline = Text(wording.plain(wording.headline(sighting), limit=200), 22, bold=True)
    parts: list[Widget | None] = [
        Row(badge("close" if sighting.named else _ICONS.get(sighting.status, "warning")), headline, spacing=14),
        verdict_row(visit, sighting) if sighting.verdict else Text(wording.explanation(sighting), colour=theme.MUTED),
    ]
    if sighting.answer or sighting.status is Status.NO_DETAIL:
        parts += [guess_rows(guide, visit, sighting), _rescue(guide, visit, sighting)]
    if tips := wording.tips(sighting):
        parts.append(card(*(fact("check", tip, size=14) for tip in tips)))
    if sighting.city_name and sighting.status is not Status.NO_DETAIL:
        parts.append(_city(visit.viewer, sighting))
    return parts


def _rescue(guide: Guide, visit: Visit, sighting: Sighting) -> Widget:
    listed = sighting.answer is not None and sighting.server == visit.server
    return menu(
        menu_row("crop", say("crop"), partial(guide.navigation.open, Page.CROP), say("crop_text")),
        menu_row("list", say("pick"), visit.pick_from_list, say("pick_text")) if listed else None,
        _offer(visit, sighting),
    )


def _offer(visit: Visit, sighting: Sighting) -> Widget:
    def row(is_open: bool) -> list[Widget]:
        return [menu_row("share", say("offer_photo"), visit.offering.open, say("offer_hint"))] if is_open else []

    return Live(partial(visit.offering.is_open_to, sighting), row)


def _city(viewer: Viewer, sighting: Sighting) -> Widget:
    words = two_lines(sighting.city_name, say("searched_here" if sighting.answer else "will_search_here"))
    change = Text(say("change"), colour=theme.ACCENT, bold=True, hug=True)
    return Tappable(say("change_city"), viewer.change_city, words, change, spacing=12, padding=16, colour=theme.SURFACE)


def _footer(guide: Guide, viewer: Viewer, sighting: Sighting | None) -> list[Widget]:
    if sighting is None:
        return [button(say("cancel"), viewer.cancel)]
    discard = button(say("discard"), viewer.discard)
    if sighting.status is Status.NEEDS_CITY:
        if sighting.city:
            return [Row(discard, button(say("search"), viewer.search, icon="search", main=True), spacing=10)]
        return [Row(discard, button(say("choose_city"), viewer.change_city, main=True), spacing=10)]
    again = button(say("take_another"), guide.take_photo, icon="camera", main=True)
    if sighting.status in (Status.WAITING, Status.FAILED) and not sighting.answer:
        return [Row(discard, button(say("try_now"), viewer.search), spacing=10), gap(2), again]
    gallery = icon_button("gallery", say("choose_another"), guide.pick_photo, colour=theme.RAISED)
    return [Row(gallery, again, spacing=10)]
