"""Giving the operator the photo of a miss. It is the one way in which a photo leaves the device."""

from dataclasses import dataclass, field

from sightmark.errors import ConflictError
from sightmark.photos.writing import jpeg_of
from sightmark_client import Client
from sightmark_client.app.state import wording
from sightmark_client.app.state.cropping import searched_part
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.pictures import Picture
from sightmark_client.app.state.sighting import Sighting
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say


@dataclass(eq=False)
class Offering:
    """It is sent at once or not at all: no photo leaves later, unwatched."""

    _client: Client
    _server: str
    _journal: Journal
    _navigation: Navigation
    _workers: Workers
    _takes_offers: dict[str, bool] = field(default_factory=dict)
    _asked: set[str] = field(default_factory=set)
    sending: set[str] = field(default_factory=set)
    problem: str = ""

    def is_open_to(self, sighting: Sighting) -> bool:
        """The city is asked when it matters, as the cache may not know that the operator has changed their mind."""
        answer, city = sighting.answer, sighting.answered_in
        if not (answer and answer.query) or sighting.match or sighting.offered or sighting.server != self._server:
            return False
        if city not in self._asked:
            self._asked.add(city)
            self._workers.start(
                lambda _job: self._client.city(city),
                lambda found: self._takes_offers.update({city: found.takes_offers}),
                lambda _error: None,
            )
        return self._takes_offers.get(city, False)

    def ask_again(self) -> None:
        self._asked.clear()

    def open(self) -> None:
        self.problem = ""
        self._navigation.open(Page.OFFER)

    def picture(self, sighting: Sighting) -> Picture:
        """What would be sent."""
        return Picture((sighting.id, sighting.crop), lambda: jpeg_of(searched_part(self._journal, sighting)[0]))

    def send(self, sighting: Sighting, name: str) -> None:
        if (answer := sighting.answer) is None or sighting.id in self.sending:
            return

        def send(_job: Job) -> None:
            self._client.offer_photo(answer.city, answer.query, searched_part(self._journal, sighting)[0], name.strip())

        def sent(_nothing: None) -> None:
            self.sending.remove(sighting.id)
            if self._navigation.subject_of(Page.SIGHTING) == sighting.id:
                self._navigation.close(Page.OFFER)
            self._navigation.tell(say("offered"))
            self._journal.update(sighting.id, offered=True)

        def failed(error: Exception) -> None:
            self.sending.remove(sighting.id)
            self.problem = say("error_no_offers") if isinstance(error, ConflictError) else wording.problem(error)
            if self._navigation.page is not Page.OFFER:
                self._navigation.tell(self.problem)

        self.sending.add(sighting.id)
        self.problem = ""
        self._workers.start(send, sent, failed)
