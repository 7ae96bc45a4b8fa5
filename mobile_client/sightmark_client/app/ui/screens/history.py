"""Photos that wait, and past answers."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import button, icon_button
from sightmark_client.app.ui.images import Icon, Thumbnail
from sightmark_client.app.ui.layout import Column, Live, scrolling
from sightmark_client.app.ui.pages import list_row, nothing_here, titled
from sightmark_client.app.words import say

PAGE = 30


class HistoryScreen(Column):
    def __init__(self, guide: Guide, visit: Visit) -> None:
        self._guide, self._visit, self._count = guide, visit, PAGE
        rows = Live(lambda: guide.journal.sightings[: self._count + 1], self._rows, padding=(theme.MARGIN, 4))
        clear = icon_button("trash", say("clear_history"), guide.clear_history)
        super().__init__(titled(say("history"), guide.back, scrolling(rows), action=clear), fill=True)

    def _rows(self, sightings: tuple[Sighting, ...]) -> list[Widget]:
        rows = [self._row(sighting) for sighting in sightings[: self._count]]
        if len(sightings) > self._count:
            rows.append(button(say("show_older"), self._show_more, quiet=True))
        return rows or [nothing_here("history", say("history_empty"), say("history_empty_text"))]

    def _row(self, sighting: Sighting) -> Widget:
        picture = Thumbnail(partial(self._guide.pictures.get, self._guide.journal.photo_path(sighting.id)))
        detail = " · ".join(filter(None, (wording.moment(sighting.taken_at), sighting.city_name)))
        mark = Icon("offline", 20, theme.ACCENT) if sighting.status is Status.WAITING else Icon("next", 20, theme.FAINT)
        return list_row(partial(self._visit.viewer.open, sighting), picture, wording.headline(sighting), detail, mark)

    def _show_more(self) -> None:
        self._count += PAGE
