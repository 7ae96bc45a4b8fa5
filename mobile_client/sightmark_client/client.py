"""The client's public surface."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self, TypeAlias

from sightmark.answer import DEFAULT_TOP, Answer
from sightmark.errors import FormatError, InputError, NotFoundError
from sightmark.geo import Fix, Position, PositionLike
from sightmark.photos import PhotoSource, as_photo, refuse_panorama
from sightmark.photos.writing import jpeg_of
from sightmark.positioning import fix_for
from sightmark.signature.limits import DEFAULT_BYTES, MAX_BYTES, MIN_BYTES
from sightmark_client.arrivals import FRESH_SECONDS, Arrival, Arrivals
from sightmark_client.budget import Budget
from sightmark_client.cache import Cache
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import UnavailableError
from sightmark_client.folders import cache_folder
from sightmark_client.locales import languages_for
from sightmark_client.models import Models
from sightmark_client.orientations import QUARTER_TURNS
from sightmark_client.packs.downloads import Downloads
from sightmark_client.packs.pack import Pack
from sightmark_client.packs.searching import OfflineSearch
from sightmark_client.packs.shelf import Shelf
from sightmark_client.ranges import Progress
from sightmark_client.records import CITIES_SHOWN, CITY_OR_POSITION, City, Landmark, ModelOffer, PackOffer, listed
from sightmark_client.searching import Search, name_in, sign_for

Where: TypeAlias = Arrival | str | Position | tuple[float, float] | None  # Text is a city's id or name.

MAX_MATCHING = 200  # Characters that a server filters by.
MAX_NAME = 255  # Characters in a landmark's name.
REMEMBERED = 10_000  # Answers that the exact position changed, for their feedback.


class Client:
    """A Sightmark server as a traveller uses it. Safe to share between threads. See docs/client.md.

    A photo is searched at `arrival`, in `city` or `at` a position. With none of them, its own position decides, and
    where that cannot tell, a server's only city is searched. `at`, or else its own position, also weighs the
    landmarks. Only signatures and positions rounded to about a kilometre are sent, and no photo but by `offer_photo`.
    """

    def __init__(
        self,
        server_url: str,
        *,
        key: str | None = None,
        language: str | None = None,
        cache: str | Path | None = None,
        use_model: bool = True,
        download_model: bool = True,
        allow_http: bool = False,
        verify: Path | None = None,
        fingerprint: str | None = None,
        timeout: float = 20.0,
        retries: int = 2,
    ) -> None:
        self._connection = Connection(
            server_url,
            key=key,
            allow_http=allow_http,
            authority=verify,
            fingerprint=fingerprint,
            timeout=timeout,
            retries=retries,
        )
        self.speak(language)
        self._cache = Cache(Path(cache or cache_folder()), str(self._connection.url))
        self._models = Models(self._connection, self._cache)
        models = self._models if use_model else None
        self._arrivals = Arrivals(self._connection, self._cache, models, download_model=download_model)
        self._shelf, self._downloads = Shelf(self._cache), Downloads(self._connection, self._cache)
        self._offline = OfflineSearch(self._cache, self._shelf, models)
        self._visited: dict[str | Position | None, tuple[float, Arrival]] = {}  # Until when each serves.
        self._arriving = threading.Lock()
        self._overruled: deque[tuple[str, str | None]] = deque(maxlen=REMEMBERED)  # The query, and the name given.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def speak(self, language: str | None) -> None:
        """Get names and descriptions in "nl", or "nl, de". None is the system's language, and "" the default text."""
        self._connection.languages = languages_for(language)

    def arrive(
        self, city: str | None = None, *, at: PositionLike | None = None, progress: Progress | None = None
    ) -> Arrival:
        """Get ready for one city, or for all that cover a position. Without a connection, work from the cache."""
        if (city is None) == (at is None):
            raise InputError(f"give either {CITY_OR_POSITION}")
        try:
            if at is not None:
                return self._arrivals.fetch_at(Position.of(at), progress=progress)
            try:
                return self._arrivals.fetch(city or "", progress=progress)
            except NotFoundError:
                return self._arrivals.fetch(self.city(city or "").id, progress=progress)
        except UnavailableError:
            if arrival := self.arrive_offline(city, at=at):
                return arrival
            raise

    def arrive_offline(self, city: str | None = None, *, at: PositionLike | None = None) -> Arrival | None:
        """As `arrive`, from the cache alone and at once; None if the city is not there."""
        if not city:
            return None if at is None else self._arrivals.from_cache_at(Position.of(at))
        if arrival := self._arrivals.from_cache(city):
            return arrival
        named = [each.id for each in self.saved_cities() if each.is_named(city)]
        return self._arrivals.from_cache(named[0]) if len(named) == 1 else None

    def arrival_for(self, taken_at: Position | None, *choices: Where, progress: Progress | None = None) -> Arrival:
        """Where a photo is searched: at the one choice that is not None, if any. A recent arrival serves again."""
        chosen = _one_of(*choices)
        if isinstance(where := taken_at if chosen is None else chosen, Arrival):
            return where
        key = where if where is None or isinstance(where, str) else Position.of(where).rounded()
        with self._arriving:
            if key not in self._visited or self._visited[key][0] < time.monotonic():
                arrival = self._arrive(key, chosen=chosen is not None, progress=progress)
                self._visited[key] = time.monotonic() + max(FRESH_SECONDS), arrival
            return self._visited[key][1]

    def sign(
        self,
        photo: PhotoSource,
        arrival: Where = None,
        *,
        city: str | None = None,
        at: PositionLike | None = None,
        budget: int = DEFAULT_BYTES,
    ) -> bytes:
        """The photo's signature, in at most `budget` bytes. With an `Arrival`, it needs no connection."""
        photo = refuse_panorama(as_photo(photo))
        return sign_for(self._arrivals.newest(self._resolve(photo.fix, arrival, city, at)), photo, budget)

    def search(
        self,
        photo: PhotoSource,
        arrival: Where = None,
        *,
        city: str | None = None,
        at: PositionLike | None = None,
        accuracy: float | None = None,
        use_position: bool = True,
        budget: int = DEFAULT_BYTES,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
        rotate: bool = False,
        offline: bool = False,
        on_send: Callable[[int], None] | None = None,
    ) -> Answer:
        """Ask what a photo shows. All request bodies together stay within `budget`.

        The one exception is a signature that is refused because the city has just changed its vocabulary or model. It
        is made again even if that takes more, and the answer's `bytes` counts both.

        `accuracy` is that of the position, in metres. Without `use_position`, the photo's is neither used nor sent.

        `top` and `candidates` are how many reference photos and other landmarks to list. `rotate` shares the budget
        between the four orientations. `on_send` is told the size of each body just before it goes out, and may raise
        to stop it.

        `offline` asks the downloaded packs and sends nothing. The answer then has no `query`, and its `bytes` is 0.
        """
        orientations = len(QUARTER_TURNS) if rotate else 1
        allowance = Budget(budget, 1 if offline else orientations, on_send)
        photo = refuse_panorama(as_photo(photo))
        fix = fix_for(photo.fix, _position_in(arrival, at), accuracy, use_position=use_position)
        if offline:
            packs = self._offline.packs_for(_place_of(_one_of(*_choices(arrival, city, at))), fix)
            return self._offline.search(packs, photo, fix, orientations, top, candidates, self._connection.languages)
        arrival = self._resolve(fix, arrival, city, at)
        search = Search(self._connection, self._arrivals, arrival, fix, allowance, top, candidates)
        return self._noted(search.run(photo), search)

    def send(
        self,
        signature: bytes,
        arrival: Where = None,
        *,
        city: str | None = None,
        at: PositionLike | None = None,
        accuracy: float | None = None,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
    ) -> Answer:
        """Ask with a signature that `sign` made. MismatchError if the city has changed its vocabulary since."""
        if not isinstance(signature, bytes) or len(signature) > MAX_BYTES:
            raise FormatError("that is not a signature: give the bytes that `sign` made, or a photo to `search`")
        fix = fix_for(None, _position_in(arrival, at), accuracy, use_position=True)
        arrival = self._resolve(fix, arrival, city, at)
        budget, (nearest, *_) = Budget(max(len(signature), MIN_BYTES)), self._arrivals.groups(arrival)
        search = Search(self._connection, self._arrivals, arrival, fix, budget, top, candidates)
        return self._noted(search.send(signature, nearest, self._arrivals.fresh(nearest[0].id)), search)

    def feedback(self, city: str, query: str, *, right: bool, landmark: str | None = None) -> None:
        """Say whether an answer was right, and if not, which landmark it was. ConflictError the second time."""
        # The server has logged its own answer, which "right" alone would confirm.
        if right and landmark is None and query in (names := dict(self._overruled.copy())):
            right, landmark = names[query] is not None, names[query]
        path = api_path("cities", city, "queries", query, "feedback")
        self._connection.post_json(path, {"right": right, "landmark": landmark})

    def offer_photo(self, city: str, query: str, photo: PhotoSource, name: str = "") -> None:
        """Give the operator the photo of a query that was missed, to keep and perhaps to show. `name` is what it shows.

        It is sent as a JPEG of 640 pixels with no metadata. ConflictError unless the city `takes_offers`, or if the
        query has another photo waiting; QuotaError, which is one, if no more are taken for now.
        """
        jpeg = jpeg_of(refuse_panorama(as_photo(photo)))
        params = {"name": name.encode(errors="replace").decode()[:MAX_NAME]}
        self._connection.post_file(api_path("cities", city, "queries", query, "offer"), jpeg, params=params)

    def locate(self, position: PositionLike) -> City:
        """Of the cities that cover a position, the one with the nearest landmark."""
        return self._arrivals.locate(Position.of(position))[0]

    def cities(self, matching: str = "", *, limit: int = 10_000) -> list[City]:
        """The server's cities, or those whose name holds `matching`."""
        return self._connection.listing("cities", kind=City, limit=limit, q=matching)

    def saved_cities(self) -> list[City]:
        """The cities whose word lists are in the cache."""
        return [saved.details for saved in self._cache.cities()]

    def city(self, city: str) -> City:
        """By its id or else, where that is unambiguous, by its name."""
        try:
            return self._connection.get(api_path("cities", city)).parse(City)
        except NotFoundError as error:
            named = [each for each in self.cities(city[:MAX_MATCHING]) if each.is_named(city)]
            if len(named) == 1:
                return named[0]
            hint = f"give the id of one with that name: {listed(named)}" if named else self._on_offer()
            raise NotFoundError(f"{error} ({hint})") from error

    def landmarks(
        self, city: str, matching: str = "", *, near: PositionLike | None = None, limit: int = 100_000
    ) -> list[Landmark]:
        """A city's landmarks, or those with `matching` in a name of any language: by id, or else nearest first."""
        path, reading = ("cities", self.city(city).id, "landmarks"), self._connection.reading
        where = {} if near is None else asdict(Position.of(near).rounded())
        return self._connection.listing(*path, kind=Landmark, limit=limit, headers=reading, q=matching, **where)

    def landmark(self, city: str, landmark: str) -> Landmark:
        return self._connection.get(
            api_path("cities", city, "landmarks", landmark), headers=self._connection.reading
        ).parse(Landmark)

    def thumbnail(self, city: str, photo: str) -> bytes:
        """A reference photo, as a small JPEG. NotFoundError for a background or hidden photo."""
        return self._connection.get(api_path("cities", city, "photos", photo, "thumbnail")).body

    def model_offer(self) -> ModelOffer | None:
        """The server's learned model and its size, before any of it is downloaded; None if it has none."""
        return self._models.offer()

    def download_model(self, offer: ModelOffer, *, progress: Progress | None = None) -> None:
        """Fetch the model now, or go on where a download stopped. Later signatures use it."""
        self._models.download(offer, progress)

    def pack_offer(self, city: str, *, at: PositionLike | None = None) -> PackOffer:
        """What `download` would fetch of the pack of the city with this id. It costs little to ask."""
        return self._downloads.offer(city, self._district(city, at))

    def download(self, city: str, *, at: PositionLike | None = None, progress: Progress | None = None) -> Pack:
        """Fetch all that it takes to search a city offline, or what has changed of it, or go on where that stopped.

        A city that is too large comes as the district around `at`, or else as the one that is stored.
        """
        try:
            city = self.arrive(city, progress=progress).city
        except NotFoundError:
            if (stored := self._shelf.id_of(city)) == city:
                raise
            city = self.arrive(stored, progress=progress).city  # It has been renamed, or else its pack goes now.
        self._downloads.download(city, self._district(city, at), progress)
        (pack,) = self._offline.packs_for(city, None)
        pack.searchable(self._cache.vocabulary)
        return pack

    def pack(self, city: str) -> Pack | None:
        """The downloaded pack of the city with this id. FormatError if it is damaged."""
        return self._shelf.get(city)

    def packs(self) -> list[Pack]:
        """All that have been downloaded from this server, but for damaged ones."""
        return self._shelf.all()[0]

    def remove_pack(self, city: str) -> bool:
        """With what a download that was stopped has left. False if there was nothing."""
        return self._shelf.remove(city)

    def _district(self, city: str, at: PositionLike | None) -> Position | None:
        with suppress(FormatError):
            if at is None and (held := self._shelf.get(city)):
                return held.district
        return None if at is None else Position.of(at)

    def _resolve(self, fix: Fix | None, arrival: Where, city: str | None, at: PositionLike | None) -> Arrival:
        return self.arrival_for(fix.position if fix else None, *_choices(arrival, city, at))

    def _noted(self, answer: Answer, search: Search) -> Answer:
        if search.overruled:
            self._overruled.append((answer.query, name_in(answer)))
        return answer

    def _arrive(self, where: str | Position | None, *, chosen: bool, progress: Progress | None) -> Arrival:
        if isinstance(where, str):
            return self.arrive(where, progress=progress)
        if where:
            try:
                return self.arrive(at=where, progress=progress)
            except NotFoundError as error:
                # A city without a centre covers nothing, yet it may be the only one that a photo can be from.
                if chosen or [city.centre for city in self.cities(limit=2)] != [None]:
                    raise NotFoundError(f"{error} ({self._on_offer()})") from error
        if len(cities := self.cities(limit=2)) != 1:
            raise InputError(f"the photo holds no position: give {CITY_OR_POSITION} ({self._on_offer()})")
        return self.arrive(cities[0].id, progress=progress)

    def _on_offer(self) -> str:
        cities = self.cities(limit=CITIES_SHOWN + 1)
        return f"the server has {listed(cities) or 'no cities yet: `sightmark import` makes one'}"


def _choices(arrival: Where, city: str | None, at: PositionLike | None) -> tuple[Where, ...]:
    """Beside an arrival or a city, `at` only says where in it the photo was taken."""
    chooses = city is None and not isinstance(arrival, Arrival | str)
    return arrival, city, Position.of(at) if at is not None and chooses else None


def _one_of(*choices: Where) -> Where:
    if len(chosen := [choice for choice in choices if choice is not None]) > 1:
        raise InputError("give only one of an arrival, a city and a position")
    return chosen[0] if chosen else None


def _place_of(where: Where) -> str | Position | None:
    if isinstance(where, Arrival):
        return where.position or where.city
    return Position.of(where) if isinstance(where, tuple) else where


def _position_in(where: Where, at: PositionLike | None) -> PositionLike | None:
    return where if isinstance(where, Position | tuple) else at
