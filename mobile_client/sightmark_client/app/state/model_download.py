"""The learned model is large, so it is downloaded only once the user has seen its size and agreed."""

from collections.abc import Callable
from dataclasses import dataclass

from sightmark_client import Arrival, Client, ModelOffer
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.transfer import Transfer
from sightmark_client.app.state.workers import Workers


@dataclass(eq=False)
class ModelDownload:
    """`offer` is set while the server has a model that the device lacks; `transfer`, once the user has agreed."""

    _client: Client
    _preferences: Preferences
    _workers: Workers
    _installed: Callable[[], None]
    _seen: Arrival | None = None
    offer: ModelOffer | None = None
    in_use: bool = False
    transfer: Transfer | None = None

    @property
    def worth_asking(self) -> bool:
        return self.offer is not None and self.offer.id != self._preferences.declined_model

    def notice(self, arrival: Arrival | None) -> None:
        """Each arrival tells which model the server has. Only a new one costs a request, for its size."""
        seen, self._seen = self._seen, arrival
        if arrival is None or arrival is seen or (self.transfer and self.transfer.running):
            return
        self.in_use = arrival.model is not None
        if self.in_use or arrival.offered_model is None:
            self.offer = None
        elif arrival.online and (self.offer is None or self.offer.id != arrival.offered_model):
            self._workers.start(lambda _job: self._client.model_offer(), self._offered, lambda _error: None)

    def accept(self) -> None:
        """Also to go on after a stop."""
        if offer := self.offer:
            self.transfer = self.transfer or Transfer(self._workers, offer.bytes)
            self.transfer.start(lambda progress: self._client.download_model(offer, progress=progress), self._finished)

    def decline(self) -> None:
        if self.transfer:
            self.transfer.stop()
        self.transfer = None
        self._preferences.declined_model = self.offer.id if self.offer else None
        self._preferences.save()

    def _offered(self, offer: ModelOffer | None) -> None:
        if offer != self.offer and not self.in_use:
            self.offer, self.transfer = offer, None

    def _finished(self, _nothing: None) -> None:
        self.offer, self.transfer, self.in_use = None, None, True
        self._installed()
