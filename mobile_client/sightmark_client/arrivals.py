"""Keeping what it takes to sign photos for a city: its word list, that list's vocabulary, and the model."""

import math
import threading
import time
from dataclasses import dataclass, replace

import httpx

from sightmark.errors import FormatError, NotFoundError
from sightmark.model import Model
from sightmark.vocabulary import Vocabulary, default_vocabulary
from sightmark.word_list import WordList
from sightmark_client.cache import Cache, SavedCity
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import DownloadError
from sightmark_client.models import Models, Progress
from sightmark_client.records import City, model_id_from

# A list is checked before a search once it is older than so many round trips. Checking then takes under 1% of the
# time on any link: a fast one checks often, and one with a 400 ms round trip at most once a minute.
FRESH_ROUND_TRIPS = 150
FRESH_SECONDS = (1.0, 120.0)  # At least, at most.


@dataclass(frozen=True)
class Arrival:
    """A city, ready for photos. `online` is false if it comes from the cache alone."""

    details: City
    word_list: WordList
    vocabulary: Vocabulary
    model: Model | None
    offered_model: str | None  # The id of the server's model, whether or not the client has it.
    online: bool

    @property
    def city(self) -> str:
        return self.details.id


class Arrivals:
    """The newest arrival in each city, and when the server last vouched for it."""

    def __init__(self, connection: Connection, cache: Cache, models: Models | None, *, download_model: bool) -> None:
        self._connection = connection
        self._cache = cache
        self._models = models
        self._download_model = download_model
        self._newest: dict[str, Arrival] = {}
        self._confirmed_at: dict[str, float] = {}
        self._downloading = threading.Lock()

    def fetch(self, city: str, *, details: City | None = None, progress: Progress | None = None) -> Arrival:
        """Ask the server, and download only what is new."""
        try:
            saved = self._revalidate(city, details)
        except NotFoundError:
            self._cache.forget_city(city)
            raise
        if (vocabulary := self._vocabulary_at_hand(saved)) is None:
            with self._downloading:  # Another thread may be fetching the same megabytes.
                vocabulary = self._vocabulary_at_hand(saved) or self._fetch_vocabulary(saved.word_list.vocabulary_id)
        self._cache.save_city(saved)
        model = self._model_at_hand(saved.model_id) or self._fetch_model(saved.model_id, progress)
        arrival = Arrival(saved.details, saved.word_list, vocabulary, model, saved.model_id, online=True)
        self._newest[arrival.city] = arrival
        self._confirmed_at[arrival.city] = time.monotonic()
        return arrival

    def from_cache(self, city: str) -> Arrival | None:
        saved = self._cache.city(city)
        if saved is None or (vocabulary := self._vocabulary_at_hand(saved)) is None:
            return None
        model = self._model_at_hand(saved.model_id)
        return Arrival(saved.details, saved.word_list, vocabulary, model, saved.model_id, online=False)

    def newest(self, arrival: Arrival) -> Arrival:
        """The best that is known without asking the server."""
        newest = self._newest.get(arrival.city, arrival)
        return replace(newest, model=self._model_at_hand(newest.offered_model)) if newest.model is None else newest

    def fresh(self, arrival: Arrival) -> Arrival:
        """An arrival that the server has vouched for lately, so that no body is wasted on a stale vocabulary."""
        shortest, longest = FRESH_SECONDS
        lifetime = min(max(FRESH_ROUND_TRIPS * self._connection.round_trip, shortest), longest)
        age = time.monotonic() - self._confirmed_at.get(arrival.city, -math.inf)
        return self.newest(arrival) if age <= lifetime else self.fetch(arrival.city)

    def note_list(self, arrival: Arrival, current_list: str | None) -> None:
        """Every answer names the city's current list, which either confirms ours or has it fetched again."""
        if current_list == arrival.word_list.id:
            self._confirmed_at[arrival.city] = time.monotonic()
        else:
            self.doubt(arrival)

    def doubt(self, arrival: Arrival) -> None:
        self._confirmed_at.pop(arrival.city, None)

    def _revalidate(self, city: str, details: City | None) -> SavedCity:
        known = self._newest.get(city) or self._cache.city(city)
        headers = {"If-None-Match": f'"{known.word_list.id}"'} if known else {}
        reply = self._connection.get(api_path("cities", city, "word-list"), headers=headers)
        try:
            model_id = model_id_from(offered) if (offered := reply.headers.get("Sightmark-Model")) else None
        except ValueError:
            raise reply.unexpected() from None
        if known and reply.status == httpx.codes.NOT_MODIFIED:
            return SavedCity(details or known.details, known.word_list, model_id)
        if "Sightmark-City" not in reply.headers:
            raise reply.unexpected()
        word_list = WordList.from_bytes(reply.body)
        details = details or self._connection.get(api_path("cities", city)).parse(City.from_dict)
        return SavedCity(details, word_list, model_id)

    def _vocabulary_at_hand(self, saved: SavedCity) -> Vocabulary | None:
        wanted = saved.word_list.vocabulary_id
        for arrival in list(self._newest.values()):
            if arrival.vocabulary.id == wanted:
                return arrival.vocabulary
        return default_vocabulary() if default_vocabulary().id == wanted else self._cache.vocabulary(wanted)

    def _fetch_vocabulary(self, vocabulary_id: str) -> Vocabulary:
        try:
            vocabulary = Vocabulary.from_bytes(self._connection.get(api_path("vocabularies", vocabulary_id)).body)
        except FormatError as error:
            raise DownloadError(f"the vocabulary that arrived cannot be used: {error}") from error
        if vocabulary.id != vocabulary_id:
            raise DownloadError("the vocabulary that arrived does not match its checksum: try again")
        self._cache.save_vocabulary(vocabulary)
        return vocabulary

    def _model_at_hand(self, model_id: str | None) -> Model | None:
        return self._models.load(model_id) if self._models and model_id else None

    def _fetch_model(self, model_id: str | None, progress: Progress | None) -> Model | None:
        if not (self._models and model_id and self._download_model) or (offer := self._models.offer()) is None:
            return None
        self._models.download(offer, progress)
        return self._models.load(offer.id)
