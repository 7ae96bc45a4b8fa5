"""Choosing a city, or fetching one ahead of a trip."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client.app.state.city_list import CityList, CityRow
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Text, fact, icon_button
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Column, Live, Row, scrolling
from sightmark_client.app.ui.pages import SIDES, badge, list_row, nothing_here, titled
from sightmark_client.app.words import say


def cities_screen(guide: Guide, visit: Visit) -> Widget:
    cities = visit.cities
    field = Field(say("search_cities"), icon="search")
    field.input.bind(text=lambda _input, text: cities.search(text))
    locate = None
    if guide.device.is_phone and not cities.for_photo:
        locate = list_row(guide.use_position, badge("locate"), say("where_i_am"), say("follows_you"))
    rows = Live(lambda: (cities.rows, cities.problem, cities.loading and not cities.rows), lambda _: _rows(cities))
    title = say("where_taken" if cities.for_photo else "choose_city")
    listing = scrolling(Column(locate, rows, padding=(theme.MARGIN, 10, 8, 10)))
    return titled(title, guide.back, Row(field, padding=SIDES), listing)


def _rows(cities: CityList) -> list[Widget | None]:
    rows: list[Widget | None] = [_row(cities, row) for row in cities.rows]
    if cities.problem:
        note = fact("offline", say("list_incomplete", problem=cities.problem), theme.WARNING, size=theme.SMALL)
        return [Row(note, padding=(0, 8)), *rows]
    if cities.has_more:
        rows.append(Row(Text(say("type_for_more"), theme.SMALL, theme.MUTED, centre=True), padding=16))
    if cities.loading and not rows:
        return [nothing_here("search", say("looking"), "")]
    return rows or [nothing_here("search", say("no_city"), say("not_covered"))]


def _row(cities: CityList, row: CityRow) -> Widget:
    state = say("getting_ready" if row.fetching else "ready") if row.saved else ""
    if row.saved or row.fetching:
        mark = Icon("download", 24, theme.FAINT) if row.fetching else Icon("check", 24, theme.GOOD)
        trailing = Row(mark, padding=12, size_hint_x=None, width=2 * mark.width)
    else:
        trailing = icon_button(
            "download", say("prepare_city", city=row.city.name), partial(cities.fetch, row.city), ink=theme.ACCENT
        )
    detail = " · ".join(filter(None, (say("landmarks", count=row.city.landmarks), state)))
    return list_row(partial(cities.choose, row.city), badge("pin", theme.MUTED), row.city.name, detail, trailing)
