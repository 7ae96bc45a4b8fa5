"""The desktop's camera."""

from kivy.uix.widget import Widget

from sightmark_client.app.devices.webcam import Webcam
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import button
from sightmark_client.app.ui.layout import Live, Row, centred, gap
from sightmark_client.app.ui.pages import nothing_here, titled
from sightmark_client.app.ui.photo_view import PhotoView
from sightmark_client.app.ui.screens.home import shutter
from sightmark_client.app.words import say


def webcam_screen(guide: Guide, webcam: Webcam) -> Widget:
    def capture() -> None:
        if shot := webcam.shot():
            guide.photo_chosen(shot)

    def open_file() -> None:
        guide.navigation.close(Page.WEBCAM)
        guide.pick_photo()

    def build(failed: bool) -> list[Widget]:
        if not failed:
            return [PhotoView(lambda: webcam.frame), gap(16), centred(shutter(capture)), gap(18)]
        advice = say("no_camera_text")
        instead = Row(button(say("open_file"), open_file, icon="gallery", main=True), padding=theme.MARGIN)
        return [nothing_here("camera", say("no_camera"), advice), Widget(), instead]

    return titled(say("camera"), guide.back, Live(lambda: webcam.failed, build, fill=True))
