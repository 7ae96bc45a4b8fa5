"""The question whether to download the learned model, and the download's progress."""

from kivy.uix.widget import Widget

from sightmark_client.app.state import wording
from sightmark_client.app.state.model_download import ModelDownload
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Meter, Text, button
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Live, Row
from sightmark_client.app.ui.pages import card, two_lines
from sightmark_client.app.words import say


def model_card(model: ModelDownload) -> Widget:
    def build(_now: object) -> list[Widget]:
        if model.offer is None:
            return []
        size = wording.size(model.offer.bytes)
        if model.percent is not None:
            bar = Meter(lambda: (model.percent or 0) / 100)
            return [card(_heading(say("model_downloading", size=size)), bar, button(say("pause"), model.stop))]
        later = button(say("not_now"), model.decline, quiet=True) if model.worth_asking else None
        return [
            card(
                _heading(say("model_offer", size=size)),
                Text(model.problem, theme.SMALL, theme.WARNING) if model.problem else None,
                Row(later, button(say("download"), model.accept), spacing=8),
            )
        ]

    return Live(lambda: (model.offer, model.percent is None, model.problem, model.worth_asking), build)


def _heading(detail: str) -> Widget:
    return Row(Icon("sparkle", 28, theme.ACCENT), two_lines(say("model"), detail, wrap=True), spacing=16)
