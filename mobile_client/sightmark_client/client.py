"""The client's public surface."""

from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeAlias

from sightmark.answer import Answer
from sightmark.errors import InputError, PhotoError
from sightmark.geo import Position
from sightmark.photos import Photo, open_photo, read_photo
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_client.arrivals import Arrival, Arrivals
from sightmark_client.cache import Cache
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import UnavailableError
from sightmark_client.models import Models, Progress
from sightmark_client.places import cache_folder
from sightmark_client.records import City, Landmark, ModelOffer
from sightmark_client.searching import DEFAULT_TOP, Search, SearchOptions, sign_for

PhotoSource: TypeAlias = Photo | bytes | Path | str


class Client:
    """A Sightmark server as a traveller uses it. Safe to share between threads. See docs/client.md.

    Only signatures and positions rounded to about a kilometre are ever sent.
    """

    def __init__(
        self,
        server_url: str,
        *,
        key: str | None = None,
        cache: Path | None = None,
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
        self._cache = Cache(cache or cache_folder(), str(self._connection.url))
        self._models = Models(self._connection, self._cache)
        models = self._models if use_model else None
        self._arrivals = Arrivals(self._connection, self._cache, models, download_model=download_model)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def arrive(
        self, city: str | None = None, *, at: Position | None = None, progress: Progress | None = None
    ) -> Arrival:
        """Get ready for one city, or for all that cover a position. Without a connection, work from the cache."""
        if (city is None) == (at is None):
            raise InputError("give either a city or a position")
        try:
            if at is not None:
                return self._arrivals.fetch_at(at, progress=progress)
            return self._arrivals.fetch(city or "", progress=progress)
        except UnavailableError:
            if arrival := self.arrive_offline(city, at=at):
                return arrival
            raise

    def arrive_offline(self, city: str | None = None, *, at: Position | None = None) -> Arrival | None:
        """As `arrive`, from the cache alone and at once; None if the city is not there."""
        if city is None and at is not None:
            return self._arrivals.from_cache_at(at)
        return self._arrivals.from_cache(city) if city else None

    def sign(self, photo: PhotoSource, arrival: Arrival, *, budget: int = DEFAULT_BYTES) -> bytes:
        """The photo's signature, in at most `budget` bytes. Needs no connection."""
        return sign_for(self._arrivals.newest(arrival), _read(photo), budget)

    def search(
        self,
        photo: PhotoSource,
        arrival: Arrival,
        *,
        budget: int = DEFAULT_BYTES,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
        rotate: bool = False,
        on_send: Callable[[int], None] | None = None,
    ) -> Answer:
        """Ask what a photo shows. All request bodies together stay within `budget`.

        The one exception is a signature that is refused because the city has just changed its vocabulary or model. It
        is made again even if that takes more, and the answer's `bytes` counts both.

        `top` and `candidates` are how many reference photos and other landmarks to list. `rotate` shares the budget
        between the four orientations. `on_send` is told the size of each body just before it goes out, and may raise
        to stop it.
        """
        options = SearchOptions(budget, top, candidates, rotate, on_send)
        return Search(self._connection, self._arrivals, arrival, options).run(_read(photo))

    def feedback(self, city: str, query: str, *, right: bool, landmark: str | None = None) -> None:
        """Say whether an answer was right, and if not, which landmark it was. ConflictError the second time."""
        path = api_path("cities", city, "queries", query, "feedback")
        self._connection.post_json(path, {"right": right, "landmark": landmark})

    def locate(self, position: Position) -> City:
        """Of the cities that cover a position, the one with the nearest landmark."""
        return self._arrivals.locate(position)[0]

    def cities(self, matching: str = "", *, limit: int = 10_000) -> list[City]:
        """The server's cities, or those whose name holds `matching`."""
        found: list[City] = []
        params: dict[str, str | float] = {"q": matching} if matching else {}
        while len(found) < limit:
            params["limit"] = min(limit - len(found), 100)
            page, after = self._connection.get(api_path("cities"), params=params).page("cities", City)
            found += page
            if not page or after is None:
                break
            params["after"] = after
        return found[:limit]

    def saved_cities(self) -> list[City]:
        """The cities whose word lists are in the cache."""
        return [saved.details for saved in self._cache.cities()]

    def city(self, city: str) -> City:
        return self._connection.get(api_path("cities", city)).parse(City)

    def landmark(self, city: str, landmark: str) -> Landmark:
        return self._connection.get(api_path("cities", city, "landmarks", landmark)).parse(Landmark)

    def thumbnail(self, city: str, photo: str) -> bytes:
        """A reference photo, as a small JPEG. NotFoundError for a background or hidden photo."""
        return self._connection.get(api_path("cities", city, "photos", photo, "thumbnail")).body

    def model_offer(self) -> ModelOffer | None:
        """The server's learned model and its size, before any of it is downloaded; None if it has none."""
        return self._models.offer()

    def download_model(self, offer: ModelOffer, *, progress: Progress | None = None) -> None:
        """Fetch the model now, or go on where a download stopped. Later signatures use it."""
        self._models.download(offer, progress)


def _read(photo: PhotoSource) -> Photo:
    if isinstance(photo, Photo):
        return photo
    if isinstance(photo, bytes):
        return read_photo(photo)
    try:
        return open_photo(photo)
    except PhotoError as error:
        raise type(error)(f"{photo}: {error}") from error
