"""Offering the photo of a miss to the guide's operator."""

from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.journal import PHOTO_SIDE
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Text, button, fact
from sightmark_client.app.ui.layout import Column, Live
from sightmark_client.app.ui.pages import titled
from sightmark_client.app.ui.photo_view import PhotoView
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.words import say


def offer_screen(guide: Guide, visit: Visit) -> Widget:
    offering, sighting = visit.offering, visit.viewer.sighting
    assert sighting  # The page is opened from it, and closed with it.
    photo = PhotoView(partial(guide.pictures.get, offering.picture(sighting), PHOTO_SIDE), plain=True)
    photo.size_hint_y, photo.height = None, dp(220)
    name = Field(say("offer_name"), text=sighting.landmark.name if sighting.landmark else "")

    def actions(now: tuple[bool, str]) -> list[Widget | None]:
        sending, problem = now
        if sending:
            return [button(say("offer_sending"), lambda: None)]
        send = button(say("offer_send"), lambda: offering.send(sighting, name.input.text), icon="share", main=True)
        return [fact("warning", problem, theme.WARNING, size=14) if problem else None, send]

    content = Column(
        photo,
        name,
        Text(say("offer_text")),
        fact("lock", say("offer_privacy"), size=theme.SMALL),
        spacing=16,
        padding=(theme.MARGIN, 4),
    )
    footer = Live(
        lambda: (sighting.id in offering.sending, offering.problem), actions, spacing=12, padding=(theme.MARGIN, 10)
    )
    return titled(say("offer_photo"), guide.back, Scroller(content, guide.navigation.stop), footer)
