"""The learned model is large, so it is downloaded only once the user has seen its size and agreed."""

from collections.abc import Callable
from dataclasses import dataclass

from sightmark_client import Arrival, Client, ModelOffer
from sightmark_client.app.state import wording
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.workers import Job, Workers


@dataclass(eq=False)
class ModelDownload:
    """`offer` is set while the server has a model that the device lacks; `percent`, while it is being fetched."""

    _client: Client
    _preferences: Preferences
    _workers: Workers
    _installed: Callable[[], None]
    _seen: Arrival | None = None
    _job: Job | None = None
    offer: ModelOffer | None = None
    in_use: bool = False
    percent: int | None = None
    problem: str = ""

    @property
    def worth_asking(self) -> bool:
        return self.offer is not None and self.offer.id != self._preferences.declined_model

    def notice(self, arrival: Arrival | None) -> None:
        """Each arrival tells which model the server has. Only a new one costs a request, for its size."""
        seen, self._seen = self._seen, arrival
        if arrival is None or arrival is seen or self._job:
            return
        self.in_use = arrival.model is not None
        if self.in_use or arrival.offered_model is None:
            self.offer = None
        elif arrival.online and (self.offer is None or self.offer.id != arrival.offered_model):
            self._workers.start(lambda _job: self._client.model_offer(), self._offered, lambda _error: None)

    def accept(self) -> None:
        if (offer := self.offer) is None or self._job:
            return

        def download(job: Job) -> None:
            self._client.download_model(
                offer, progress=lambda done, total: job.report(lambda: self._advanced(100 * done // total))
            )

        self.percent, self.problem = 0, ""
        self._job = self._workers.start(download, self._finished, self._failed)

    def decline(self) -> None:
        self._preferences.declined_model = self.offer.id if self.offer else None
        self._preferences.save()

    def stop(self) -> None:
        """What has arrived is kept, and the next download goes on from there."""
        if self._job:
            self._job.cancel()
        self._job, self.percent = None, None

    def _offered(self, offer: ModelOffer | None) -> None:
        self.offer = None if self.in_use else offer

    def _advanced(self, percent: int) -> None:
        self.percent = percent

    def _finished(self, _nothing: None) -> None:
        self.stop()
        self.offer, self.in_use = None, True
        self._installed()

    def _failed(self, error: Exception) -> None:
        self.stop()
        self.problem = wording.problem(error)
