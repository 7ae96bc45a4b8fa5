"""Framing the part of a photo to ask about."""

from kivy.uix.widget import Widget

from sightmark_client.app.state.cropping import WHOLE, CropOptions, Frame
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.journal import PHOTO_SIDE
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Text, button
from sightmark_client.app.ui.layout import Column
from sightmark_client.app.ui.pages import titled
from sightmark_client.app.ui.photo_view import CropView
from sightmark_client.app.words import say


def crop_screen(guide: Guide, visit: Visit) -> Widget:
    viewer = visit.viewer
    earlier = viewer.sighting.crop if viewer.sighting else None
    frame, photo = Frame(earlier or CropOptions.first), guide.journal.photo(viewer.id)
    view = CropView(lambda: guide.pictures.get(photo, PHOTO_SIDE), frame)
    below = Column(
        Text(say("crop_hint"), 14, theme.MUTED, centre=True),
        button(say("search"), lambda: viewer.crop(frame.region), icon="search", main=True),
        button(say("whole_photo"), lambda: viewer.crop(WHOLE), quiet=True) if earlier else None,
        spacing=12,
        padding=(theme.MARGIN, 10),
    )
    # The margin keeps the corners clear of the screen's edges, where a swipe means "back".
    return titled(say("crop"), guide.back, Column(view, padding=(28, 12), fill=True), below, width=theme.WIDE)
