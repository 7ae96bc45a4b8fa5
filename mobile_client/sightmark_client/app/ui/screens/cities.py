"""Choosing a city, or downloading one ahead of a trip."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client import City
from sightmark_client.app.state import wording
from sightmark_client.app.state.city_list import CityList
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.packs import Packs
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Text, fact, icon_button
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Column, Live, Row
from sightmark_client.app.ui.pages import SIDES, badge, list_row, nothing_here, titled
from sightmark_client.app.ui.scrolling import Grid, Scroller
from sightmark_client.app.words import say

ROW = theme.TOUCH + 16


def cities_screen(guide: Guide, visit: Visit) -> Widget:
    cities = visit.cities
    field = Field(say("search_cities"), icon="search")
    field.input.bind(text=lambda _input, text: cities.search(text))
    locate = None
    if guide.device.is_phone and not cities.for_photo:
        locate = list_row(guide.use_position, badge("locate"), say("where_i_am"), say("follows_you"))
    content = Column(
        locate,
        Live(lambda: cities.problem, _warning),
        Grid(lambda: cities.rows, lambda city, _size: _row(cities, visit.packs, city), lambda _width: ROW),
        Live(lambda: (bool(cities.rows), cities.has_more, cities.problem, cities.loading), lambda _: _standing(cities)),
        padding=(theme.MARGIN, 10, 8, 10),
    )
    title = say("where_taken" if cities.for_photo else "choose_city")
    return titled(title, guide.back, Row(field, padding=SIDES), Scroller(content, guide.navigation.stop))


def _warning(problem: str) -> list[Widget]:
    text = say("list_incomplete", problem=problem)
    return [Row(fact("offline", text, theme.WARNING, size=theme.SMALL), padding=(0, 8))] if problem else []


def _standing(cities: CityList) -> list[Widget]:
    if cities.problem or (cities.rows and not cities.has_more):
        return []
    if cities.rows:
        return [Row(Text(say("type_for_more"), theme.SMALL, theme.MUTED, centre=True), padding=16)]
    return [nothing_here("search", *((say("looking"), "") if cities.loading else (say("no_city"), say("not_covered"))))]


def _row(cities: CityList, packs: Packs, city: City) -> Widget:
    def standing() -> tuple[str, str]:
        """An icon, and what there is to say of the pack."""
        if (transfer := packs.transfers.get(city.id)) and transfer.running:
            return "download", wording.progress(transfer.fraction, transfer.size)
        if packs.of(city.id):
            return "check", say("works_offline")
        return ("download", say("looking")) if city.id in packs.enquiring else ("", "")

    def build(now: tuple[str, str]) -> list[Widget]:
        icon, state = now
        if icon:
            trailing = Row(Icon(icon, 24, theme.GOOD if icon == "check" else theme.FAINT), padding=12, hug=True)
        else:
            label = say("pack_title", city=city.name)
            trailing = icon_button("download", label, partial(packs.ask_about, city), ink=theme.ACCENT)
        detail = " · ".join(filter(None, (say("landmarks", count=city.landmarks), state)))
        return [list_row(partial(cities.choose, city), badge("pin", theme.MUTED), city.name, detail, trailing)]

    return Live(standing, build)
