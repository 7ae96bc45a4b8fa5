"""What is said of a landmark that was recognised."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client import Match
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.links import web_link
from sightmark_client.app.state.sighting import Sighting
from sightmark_client.app.state.viewer import Viewer
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Text, button, fact
from sightmark_client.app.ui.images import Icon, Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row, gap
from sightmark_client.app.ui.pages import card, list_row
from sightmark_client.app.words import say

LONG_NAME = 40  # From so many characters a name is set smaller.


def answer_parts(guide: Guide, viewer: Viewer, sighting: Sighting, shown: Match) -> list[Widget | None]:
    details = sighting.details_of(shown)
    named = sighting.answer is not None and shown == sighting.answer.match
    name = Text(wording.plain(shown.name, limit=200), theme.HEADLINE if len(shown.name) < LONG_NAME else 20, bold=True)
    sureness = wording.sureness(shown.confidence)
    facts = Column(
        fact("check", sureness, theme.GOOD, size=14) if named else fact("question", sureness, theme.ACCENT, size=14),
        Live(lambda: viewer.way, lambda way: [gap(4), fact("compass", way, size=14)] if way else []),
    )
    links = [
        button(say("map"), partial(guide.open_map, shown), icon="map") if shown.position else None,
        button(say("read_more"), partial(guide.read_more, details), icon="link")
        if details and web_link(details.link)
        else None,
    ]
    return [
        Row(Column(name, facts, spacing=8), _thumbnail(guide, sighting, shown, 72), spacing=12),
        Text(details.description) if details and details.description else None,
        Row(*links, spacing=10) if any(links) else None,
        cost_line(sighting),
        _verdict(viewer, sighting, named),
        *other_options(guide, viewer, sighting, say("other_possibilities")),
    ]


def other_options(guide: Guide, viewer: Viewer, sighting: Sighting, heading: str) -> list[Widget]:
    rows = [
        list_row(
            partial(viewer.look_at, option),
            _thumbnail(guide, sighting, option, 48),
            option.name,
            wording.sureness(option.confidence),
            Icon("next", 20, theme.FAINT),
        )
        for option in sighting.options
        if option != viewer.shown
    ]
    return [Column(gap(4), Text(heading, theme.SMALL, theme.MUTED, bold=True), gap(4), *rows)] if rows else []


def cost_line(sighting: Sighting) -> Widget:
    return fact("lock", wording.cost(sighting), size=theme.SMALL)


def _thumbnail(guide: Guide, sighting: Sighting, match: Match, size: float) -> Widget | None:
    return None if guide.preferences.data_saver else Thumbnail(partial(guide.thumbnail, sighting, match), size)


def _verdict(viewer: Viewer, sighting: Sighting, named: bool) -> Widget:
    if sighting.verdict:
        return card(fact("check", say("thanks"), size=14))
    if not named:
        return button(say("this_one"), partial(viewer.judge, right=True), icon="check")
    right = button(say("right"), partial(viewer.judge, right=True), icon="check")
    wrong = button(say("wrong"), partial(viewer.judge, right=False), icon="close")
    return card(Text(say("did_we_get_it"), 14, theme.MUTED), Row(right, wrong, spacing=10))
