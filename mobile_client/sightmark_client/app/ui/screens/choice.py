"""Which landmark a photo shows, when the search has missed it: its guesses, and then the whole list."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client import Match
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.sighting import Sighting
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Text, button
from sightmark_client.app.ui.images import Icon, Thumbnail
from sightmark_client.app.ui.layout import Column, Row
from sightmark_client.app.ui.pages import heading, list_row, titled
from sightmark_client.app.ui.screens.listing import listing
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.words import say


def choice_screen(guide: Guide, visit: Visit) -> Widget:
    stop, sighting = guide.navigation.stop, visit.viewer.sighting
    photo = Thumbnail(guide.pictures, guide.journal.photo(visit.viewer.id), 88)
    guesses = guess_rows(guide, visit, sighting) if sighting else None
    content = Column(
        guesses,
        heading(say("all_landmarks")) if guesses else None,
        listing(guide, visit, stop.subject, visit.viewer.look_at),
        spacing=12,
        padding=(theme.MARGIN, 4),
    )
    return titled(
        say("which_one"),
        guide.back,
        Row(
            photo, Text(say("which_one_text"), 14, theme.MUTED), spacing=14, padding=(theme.MARGIN, 0, theme.MARGIN, 12)
        ),
        Scroller(content, stop),
        Column(button(say("none_of_these"), guide.back), padding=(theme.MARGIN, 10)),
    )


def guess_rows(guide: Guide, visit: Visit, sighting: Sighting) -> Widget | None:
    def row(guess: Match) -> Widget:
        landmark = sighting.described(guess.landmark)
        cover = visit.landmarks.kept_cover(sighting, landmark)
        picture = Thumbnail(guide.pictures, cover, 64) if cover else None
        look, sureness = partial(visit.viewer.look_at, landmark), wording.sureness(guess.confidence)
        return list_row(look, picture, landmark.name, sureness, Icon("next", 20, theme.MUTED))

    return Column(heading(say("might_be")), *map(row, sighting.guesses)) if sighting.guesses else None
