"""The question whether to download a city's pack or the learned model, and the download's progress."""

from functools import partial

from kivy.uix.widget import Widget

from sightmark_client.app.state import wording
from sightmark_client.app.state.model_download import ModelDownload
from sightmark_client.app.state.packs import Packs
from sightmark_client.app.state.transfer import Transfer
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Action, Meter, Text, chip
from sightmark_client.app.ui.images import Icon
from sightmark_client.app.ui.layout import Column, Live, Row
from sightmark_client.app.words import say


def pack_card(packs: Packs, city: str) -> Widget:
    def build(_now: object) -> list[Widget]:
        if (offer := packs.offers.get(city)) is None:
            return []
        if packs.of(city):
            title, yes = say("update_title", city=offer.city.name), say("update")
            text = say("update_district" if offer.pack.district else "update_text", size=wording.size(offer.pack.bytes))
        else:
            title, text, yes = say("pack_title", city=offer.city.name), wording.pack_offer(offer.pack), say("download")
        decline = partial(packs.decline, city) if packs.worth_asking(city) else None
        return [_card("download", title, text, packs.transfers.get(city), (yes, partial(packs.accept, offer)), decline)]

    return Live(lambda: (packs.offers.get(city), packs.worth_asking(city), _standing(packs.transfers.get(city))), build)


def model_card(model: ModelDownload) -> Widget:
    def build(_now: object) -> list[Widget]:
        if model.offer is None:
            return []
        text, decline = (
            say("model_offer", size=wording.size(model.offer.bytes)),
            model.decline if model.worth_asking else None,
        )
        return [_card("sparkle", say("model"), text, model.transfer, (say("download"), model.accept), decline)]

    return Live(lambda: (model.offer, model.worth_asking, _standing(model.transfer)), build)


def _standing(transfer: Transfer | None) -> object:
    return transfer and (transfer.running, transfer.problem)


def _card(
    icon: str, title: str, text: str, transfer: Transfer | None, yes: tuple[str, Action], decline: Action | None
) -> Widget:
    if transfer is None:
        detail: list[Widget] = [Text(text, theme.SMALL, theme.MUTED)]
        chips = [chip(say("not_now"), decline, quiet=True) if decline else None, chip(*yes, main=True)]
    else:
        progress = Live(
            lambda: wording.progress(transfer.fraction, transfer.size),
            lambda so_far: [Text(so_far, theme.SMALL, theme.MUTED)],
        )
        detail = [progress, Meter(lambda: transfer.fraction)]
        if transfer.problem:
            detail.append(Text(transfer.problem, theme.SMALL, theme.WARNING))
        cancel = chip(say("cancel"), decline, quiet=True) if decline else None
        chips = [
            cancel,
            chip(say("pause"), transfer.stop) if transfer.running else chip(say("go_on"), yes[1], main=True),
        ]
    words = Column(Text(title, 16, bold=True), *detail, spacing=6 if transfer else 3)
    top = Row(Icon(icon, 26, theme.ACCENT), words, spacing=14, padding=(0, 0, 4, 0))
    return Column(top, Row(Widget(), *chips, spacing=4), spacing=4, padding=(16, 14, 12, 4), colour=theme.SURFACE)
