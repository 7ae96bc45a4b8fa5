"""Photos that wait, and past answers."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import icon_button, pill
from sightmark_client.app.ui.images import Icon, Thumbnail
from sightmark_client.app.ui.layout import Column, Live
from sightmark_client.app.ui.pages import list_row, nothing_here, titled
from sightmark_client.app.ui.scrolling import Grid, Scroller
from sightmark_client.app.words import say

PHOTO = 64


def history_screen(guide: Guide, visit: Visit) -> Widget:
    journal = guide.journal

    def row(sighting: Sighting, _size: object) -> Widget:
        picture = Thumbnail(guide.pictures, journal.photo(sighting.id), PHOTO)
        detail = " · ".join(filter(None, (wording.moment(sighting.taken_at), sighting.city_name)))
        mark = Icon("offline", 20, theme.ACCENT) if sighting.status is Status.WAITING else Icon("next", 20, theme.MUTED)
        trailing = pill(say("new"), theme.ACCENT) if sighting.is_new else mark
        return list_row(partial(visit.viewer.open, sighting), picture, wording.headline(sighting), detail, trailing)

    def empty(shown: bool) -> list[Widget]:
        return [nothing_here("history", say("history_empty"), say("history_empty_text"))] if shown else []

    rows = Grid(lambda: journal.sightings, row, lambda _width: PHOTO + 16)
    content = Column(rows, Live(lambda: not journal.sightings, empty), padding=(theme.MARGIN, 4))
    clear = icon_button("trash", say("clear_history"), guide.clear_history)
    return titled(say("history"), guide.back, Scroller(content, guide.navigation.stop), action=clear)
