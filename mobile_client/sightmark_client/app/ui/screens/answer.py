"""What is said of a photo's landmark, and the user's word on it."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client import Landmark
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.sighting import Sighting
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Tappable, Text, chip, fact
from sightmark_client.app.ui.images import Icon, Thumbnail
from sightmark_client.app.ui.layout import Column, Row
from sightmark_client.app.ui.screens.landmark import name_of, story_of, way_to
from sightmark_client.app.words import say

COVER = 116


def answer_parts(guide: Guide, visit: Visit, sighting: Sighting, landmark: Landmark) -> list[Widget | None]:
    if sighting.match:
        standing = fact("check", wording.sureness(sighting.match.confidence), theme.GOOD, size=14)
    else:
        standing = fact("check", say("your_choice"), theme.ACCENT, size=14)
    cover = visit.landmarks.kept_cover(sighting, landmark)
    in_the_guide = Tappable(
        say("about_landmark"),
        partial(visit.viewer.look_at, landmark),
        Thumbnail(guide.pictures, cover, COVER) if cover else None,
        Column(standing, way_to(visit, landmark, sighting), spacing=8),
        Icon("next", 20, theme.MUTED),
        spacing=12,
    )
    card = Column(in_the_guide, verdict_row(visit, sighting), spacing=6, padding=(10, 10, 10, 4), colour=theme.SURFACE)
    return [name_of(landmark), card, *story_of(guide, landmark)]


def verdict_row(visit: Visit, sighting: Sighting) -> Widget:
    if sighting.verdict is None:
        words = say("did_we_get_it")
        chips = [chip(say("right"), visit.viewer.confirm, "check"), chip(say("wrong"), visit.correct, "close")]
    else:
        named = sighting.named and sighting.described(sighting.named.landmark).name
        if sighting.overruled and named:
            words = say("instead_of", name=named) if sighting.landmark else say("not_this_text")
        else:
            words = say("thanks" if sighting.answer and sighting.answer.query else "noted")
        chips = [chip(say("undo"), visit.viewer.undo, "undo")]
    return Row(Text(wording.plain(words, limit=100), theme.SMALL, theme.MUTED), *chips, spacing=6, padding=(4, 0, 0, 0))
