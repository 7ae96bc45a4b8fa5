"""A landmark's own page, which needs no photo."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client import Landmark
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.landmarks import Entry
from sightmark_client.app.state.links import web_link
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.state.sighting import Sighting
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Text, button, fact, picture_button
from sightmark_client.app.ui.images import Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row
from sightmark_client.app.ui.pages import heading, strip, titled
from sightmark_client.app.ui.screens.hero import hero_page
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.words import say

LONG_NAME = 40  # From so many characters a name is set smaller.
MOST_PHOTOS = 12


def landmark_screen(guide: Guide, visit: Visit) -> Widget:
    entry: Entry = guide.navigation.stop.subject
    sighting, covers = guide.journal.get(entry.sighting), visit.landmarks
    cover = covers.kept_cover(sighting, entry.landmark) if sighting else covers.cover(entry.city, entry.landmark)
    photos = guide.journal.showing(sighting.server if sighting else visit.server, entry.city, entry.landmark.id)

    def details() -> Landmark:
        now = guide.journal.get(entry.sighting)
        return (now and now.details_of(entry.landmark.id)) or entry.landmark

    def body(landmark: Landmark) -> list[Widget | None]:
        seen = (
            fact("check", say("seen_at", moment=wording.moment(photos[-1].taken_at)), theme.GOOD, size=14)
            if photos
            else None
        )
        return [
            Column(name_of(landmark), Column(seen, way_to(visit, landmark), spacing=4), spacing=10),
            *story_of(guide, landmark),
            _own_photos(guide, visit, photos) if photos else None,
        ]

    def footer() -> Widget | None:
        if sighting is None:
            parts = [button(say("take_photo"), guide.take_photo, icon="camera", main=not photos)]
        elif sighting.landmark is None or sighting.landmark.id != entry.landmark.id:
            choose = button(say("this_one"), lambda: visit.viewer.choose(details()), icon="check", main=True)
            own = guide.journal.photo(sighting.id)
            compare = partial(guide.navigation.open, Page.PICTURE, own)
            parts = [picture_button(say("your_photo"), compare, Thumbnail(guide.pictures, own, 88)), choose]
        else:
            return None
        return Row(*parts, spacing=14, padding=(theme.MARGIN, 10))

    text = partial(Live, details, body, spacing=16, padding=theme.MARGIN)
    if cover is None:
        return titled("", guide.back, Scroller(text(), guide.navigation.stop), footer())
    return hero_page(guide, lambda: cover, text, footer)


def name_of(landmark: Landmark) -> Widget:
    size = theme.HEADLINE if len(landmark.name) < LONG_NAME else 20
    return Text(wording.plain(landmark.name, limit=200), size, bold=True)


def way_to(visit: Visit, landmark: Landmark, sighting: Sighting | None = None) -> Widget:
    def way() -> str:
        return wording.way_to(landmark.position, visit.whereabouts.position, sighting.position if sighting else None)

    return Live(way, lambda text: [fact("compass", text, size=14)] if text else [])


def story_of(guide: Guide, landmark: Landmark) -> list[Widget | None]:
    """Its description and its links."""
    links = [
        button(say("map"), partial(guide.open_map, landmark), icon="map") if landmark.position else None,
        button(say("read_more"), partial(guide.read_more, landmark), icon="link") if web_link(landmark.link) else None,
    ]
    return [
        Text(landmark.description, 16) if landmark.description else None,
        Row(*links, spacing=10) if any(links) else None,
    ]


def _own_photos(guide: Guide, visit: Visit, sightings: tuple[Sighting, ...]) -> Widget:
    def photo(sighting: Sighting) -> Widget:
        picture = Thumbnail(guide.pictures, guide.journal.photo(sighting.id), 96)
        return picture_button(say("your_photo"), partial(visit.viewer.open, sighting), picture)

    return Column(heading(say("your_photos")), strip(*map(photo, sightings[:MOST_PHOTOS])), spacing=10)
