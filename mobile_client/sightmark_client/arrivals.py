"""Keeping what it takes to sign photos for a city: its word list, that list's vocabulary, and the model."""

import math
import threading
import time
from dataclasses import dataclass, replace
from urllib.parse import unquote

import httpx

from sightmark.errors import FormatError, NotFoundError
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.signature.word_list import WordList
from sightmark_client.cache import Cache, SavedCity
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import DownloadError
from sightmark_client.models import Models
from sightmark_client.ranges import Progress
from sightmark_client.records import City, checked_model_id

# A list is checked before a search once it is older than so many round trips. Checking then takes under 1% of the
# time on any link: a fast one checks often, and one with a 400 ms round trip at most once a minute.
FRESH_ROUND_TRIPS = 150
FRESH_SECONDS = (1.0, 120.0)  # At least, at most.
MAX_CITIES = 32  # The most that a server searches for one photo.


@dataclass(frozen=True)
class Arrival:
    """A city, ready for photos. `online` is false if it comes from the cache alone.

    An arrival at a `position` searches all the cities `around` it, of which `details` is the nearest.
    """

    details: City
    word_list: WordList
    vocabulary: Vocabulary
    model: Model | None
    offered_model: str | None  # The id of the server's model, whether or not the client has it.
    online: bool
    position: Position | None = None  # Rounded.
    around: tuple[City, ...] = ()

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
        self._around: dict[Position, list[City]] = {}
        self._doubted_extents: set[str] = set()
        self._downloading = threading.Lock()

    def locate(self, position: Position) -> list[City]:
        """The cities that cover a position, nearest landmark first."""
        rounded = position.rounded()
        cities = self._connection.listing("cities", kind=City, limit=MAX_CITIES, lat=rounded.lat, lon=rounded.lon)
        if not cities:
            raise NotFoundError(f"this server has no city around {rounded.lat},{rounded.lon}")
        self._around[rounded] = cities
        return cities

    def groups(self, arrival: Arrival) -> list[list[City]]:
        """The cities to search, nearest first. Those in a group share a vocabulary, and so one signature."""
        if arrival.position is None:
            return [[arrival.details]]
        # The cache knows only the cities that were visited, so after an arrival from there the server is asked.
        return _by_vocabulary(self._around.get(arrival.position) or self.locate(arrival.position))

    def reaches(self, city: City, position: Position) -> bool:
        """Whether a position counts in a city. The cache may have an old extent, so the first no is checked."""
        if city.reaches(position):
            return True
        if city.id not in self._doubted_extents:
            self.fetch(city.id, details=self._connection.get(api_path("cities", city.id)).parse(City))
            self._doubted_extents.add(city.id)
        return self._newest[city.id].details.reaches(position)

    def fetch_at(self, position: Position, *, progress: Progress | None = None) -> Arrival:
        """Fetch the list of the nearest city with each vocabulary."""
        cities = self.locate(position)
        nearest, *_ = (self.fetch(city.id, details=city, progress=progress) for city, *_ in _by_vocabulary(cities))
        return replace(nearest, position=position.rounded(), around=tuple(cities))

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

    def from_cache_at(self, position: Position) -> Arrival | None:
        covering = [saved.details for saved in self._cache.cities() if saved.details.covers(position)]
        cities = self._around.get(position.rounded()) or sorted(covering, key=lambda city: city.km_from(position))
        nearest = next(filter(None, (self.from_cache(city.id) for city in cities)), None)
        return nearest and replace(nearest, position=position.rounded(), around=tuple(cities))

    def newest(self, arrival: Arrival) -> Arrival:
        """The best that is known without asking the server."""
        newest = self._newest.get(arrival.city, arrival)
        return replace(newest, model=self._model_at_hand(newest.offered_model)) if newest.model is None else newest

    def fresh(self, city: str) -> Arrival:
        """An arrival that the server has vouched for lately, so that no body is wasted on a stale vocabulary."""
        shortest, longest = FRESH_SECONDS
        lifetime = min(max(FRESH_ROUND_TRIPS * self._connection.round_trip, shortest), longest)
        age = time.monotonic() - self._confirmed_at.get(city, -math.inf)
        return self.newest(self._newest[city]) if age <= lifetime else self.fetch(city)

    def note_answer(self, arrival: Arrival, headers: httpx.Headers) -> None:
        """Every answer names the current list and model, which either confirms ours or has them fetched again."""
        model = headers.get("Sightmark-Model")  # The start of its id.
        same_model = (arrival.offered_model or "").startswith(model) if model else arrival.offered_model is None
        if same_model and headers.get("Sightmark-List") == arrival.word_list.id:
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
            model_id = checked_model_id(offered) if (offered := reply.headers.get("Sightmark-Model")) else None
        except ValueError:
            raise reply.unexpected() from None
        if known and reply.status == httpx.codes.NOT_MODIFIED:
            name = unquote(reply.headers.get("Sightmark-Name", "")) or known.details.name
            return SavedCity(details or replace(known.details, name=name), known.word_list, model_id)
        if "Sightmark-City" not in reply.headers:
            raise reply.unexpected()
        word_list = WordList.from_bytes(reply.body)
        details = details or self._connection.get(api_path("cities", city)).parse(City)
        return SavedCity(details, word_list, model_id)

    def _vocabulary_at_hand(self, saved: SavedCity) -> Vocabulary | None:
        wanted = saved.word_list.vocabulary_id
        for arrival in list(self._newest.values()):
            if arrival.vocabulary.id == wanted:
                return arrival.vocabulary
        return self._cache.vocabulary(wanted)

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


def _by_vocabulary(cities: list[City]) -> list[list[City]]:
    """A group without landmarks can name nothing, and is not worth a share of the bytes."""
    groups: dict[str, list[City]] = {}
    for city in cities:
        groups.setdefault(city.vocabulary, []).append(city)
    return [group for group in groups.values() if any(city.landmarks for city in group)] or [cities[:1]]
