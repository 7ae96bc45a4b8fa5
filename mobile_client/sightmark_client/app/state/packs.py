"""Cities on the device. A pack is fetched only once the user has seen its size and agreed, and so is its update."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark_client import Arrival, City, Client, Pack, PackOffer
from sightmark_client.app.state import wording
from sightmark_client.app.state.navigation import Navigation, Question
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.transfer import Transfer
from sightmark_client.app.state.whereabouts import Whereabouts
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say

CHECK_SECONDS = 3600  # How often to look for an update, or for a pack that was not there.


@dataclass(frozen=True)
class Offer:
    city: City
    at: Position | None  # The middle of the district, should the city be too large. None keeps the stored one.
    pack: PackOffer


class Packs:
    """All by the city's id. `stored` is None until the packs have been read; `offers` have something to fetch."""

    def __init__(
        self, client: Client, preferences: Preferences, navigation: Navigation, workers: Workers, where: Whereabouts
    ) -> None:
        self._client = client
        self._preferences = preferences
        self._navigation = navigation
        self._workers = workers
        self._where = where
        self._noticed: Arrival | None = None
        self._checked: dict[tuple[str, Position | None], float] = {}
        self._put_off: set[str] = set()  # Updates, until the app is started again.
        self.stored: dict[str, Pack] | None = None
        self.offers: dict[str, Offer] = {}
        self.transfers: dict[str, Transfer] = {}
        self.enquiring: set[str] = set()
        workers.start(lambda _job: client.packs(), self._read, lambda _error: self._read([]))

    def of(self, city: str) -> Pack | None:
        return self.stored.get(city) if self.stored else None

    def worth_asking(self, city: str) -> bool:
        """Whether the home page shows its offer or its download."""
        declined = city in (self._put_off if self.of(city) else self._preferences.declined_packs)
        return city in self.transfers or (city in self.offers and not declined)

    def tick(self) -> None:
        arrival = self._where.arrival
        if arrival is self._noticed or self.stored is None:
            return
        self._noticed = arrival
        if arrival is None:  # The server may have dropped the city, and the client its pack.
            forget_lost = partial(self._forget_lost, set(self.stored))
            self._workers.start(lambda _job: self._client.packs(), forget_lost, lambda _error: None)
        if (
            arrival
            and arrival.online
            and (self.of(arrival.city) or arrival.city not in self._preferences.declined_packs)
        ):
            self.check(arrival.details)

    def check(self, city: City) -> None:
        """Ask what there is to fetch, unless that is known from a short while ago."""
        pack, offer, at = self.of(city.id), self.offers.get(city.id), self._position_in(city)
        whole = (pack and pack.district is None) or (offer and not offer.pack.district)
        asked = (city.id, None if whole else at)
        if time.time() - self._checked.get(asked, 0) > CHECK_SECONDS and city.id not in self.transfers:
            self._enquire(city, lambda _offer: None, lambda _error: None)

    def ask_about(self, city: City) -> None:
        """The user wants a city that is not on offer: find its size, and ask again with that."""

        def ask(offer: Offer) -> None:
            if offer.pack.landmarks:
                title, text = say("pack_title", city=city.name), wording.pack_offer(offer.pack)
                self._navigation.question = Question(title, text, say("download"), partial(self.accept, offer))
            else:
                self._navigation.tell(say("error_no_pack"))

        def failed(error: Exception) -> None:
            self._navigation.tell(say("error_no_pack") if isinstance(error, ConflictError) else wording.problem(error))

        self._enquire(city, ask, failed)

    def accept(self, offer: Offer) -> None:
        """Also to go on after a stop."""
        city = offer.city.id
        self.offers[city] = offer
        transfer = self.transfers.setdefault(city, Transfer(self._workers, offer.pack.bytes))
        transfer.start(lambda progress: self._client.download(city, at=offer.at, progress=progress), self._arrived)

    def decline(self, city: str) -> None:
        """An update is put off. Of a first download nothing is kept, and it is not offered again."""
        if transfer := self.transfers.pop(city, None):
            transfer.stop()
        if self.of(city):
            self._put_off.add(city)
        else:
            self._drop(city)

    def remove(self, pack: Pack) -> None:
        def remove() -> None:
            self.decline(pack.city.id)
            self._drop(pack.city.id)

        title, text = say("remove_title", city=pack.city.name), say("remove_text", size=wording.size(pack.bytes))
        self._navigation.question = Question(title, text, say("remove"), remove)

    def _position_in(self, city: City) -> Position | None:
        here = self._where.position
        return here.rounded() if here and city.covers(here) else None

    def _enquire(self, city: City, done: Callable[[Offer], object], failed: Callable[[Exception], object]) -> None:
        at, stored = self._position_in(city), self.of(city.id)

        def enquire(_job: Job) -> Offer:
            try:
                return Offer(city, at, self._client.pack_offer(city.id, at=at))
            except InputError:  # It comes by district, and the traveller is not there.
                return Offer(city, city.centre, self._client.pack_offer(city.id, at=city.centre))

        def answered(offer: Offer) -> None:
            self.enquiring.discard(city.id)
            if self.of(city.id) is not stored or city.id in self.transfers:  # The answer is out of date.
                return
            pack = offer.pack
            self._checked[city.id, at if pack.district else None] = time.time() if pack.landmarks else 0
            self.offers.pop(city.id, None)
            if pack.bytes and (pack.landmarks or stored):
                self.offers[city.id] = offer
            done(offer)

        def unanswered(error: Exception) -> None:
            self.enquiring.discard(city.id)
            failed(error)

        self.enquiring.add(city.id)
        self._workers.start(enquire, answered, unanswered)

    def _read(self, packs: list[Pack]) -> None:
        self.stored = {pack.city.id: pack for pack in packs} | (self.stored or {})

    def _forget_lost(self, before: set[str], packs: list[Pack]) -> None:
        lost = before - {pack.city.id for pack in packs}
        self.stored = {city: pack for city, pack in (self.stored or {}).items() if city not in lost}

    def _arrived(self, pack: Pack) -> None:
        city = pack.city.id
        self.stored = (self.stored or {}) | {city: pack}
        self.offers.pop(city, None)
        self.transfers.pop(city, None)
        self._navigation.tell(say("pack_ready", city=pack.city.name))

    def _drop(self, city: str) -> None:
        self._client.remove_pack(city)
        self.stored = {other: pack for other, pack in (self.stored or {}).items() if other != city}
        self.offers.pop(city, None)
        if city not in self._preferences.declined_packs:
            self._preferences.declined_packs.append(city)
            self._preferences.save()
