"""Asks about many photos through one client, arriving once in each place."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from sightmark.errors import InputError, NotFoundError, SightmarkError
from sightmark.geo import Position
from sightmark.photos import Photo, open_photo
from sightmark_client import (
    Answer,
    Arrival,
    CertificateError,
    City,
    Client,
    DownloadError,
    Pairing,
    PlainHttpError,
    UnauthorizedError,
    UnreachableError,
)
from sightmark_server.cli.output import progress_on_demand
from sightmark_server.cores import core_count, on_all_cores

_CITIES_SHOWN = 5
_ADVICE: dict[type[SightmarkError], str] = {
    UnreachableError: "is `sightmark serve` running, and --server right?",
    UnauthorizedError: "give it with --key",
    DownloadError: "if that is the model, --sift-only does without it",
    CertificateError: "give its pairing link as --server, or its authority as --ca-file",
}


def connect(server: str, *, key: str | None, sift_only: bool, allow_http: bool, ca_file: Path | None) -> Client:
    pairing = Pairing.parse(server)
    try:
        return Client(
            pairing.server,
            key=key or pairing.key,
            fingerprint=pairing.fingerprint,
            use_model=not sift_only,
            allow_http=allow_http,
            verify=ca_file,
        )
    except PlainHttpError as error:
        raise PlainHttpError(f"{error} (--allow-http allows it)") from error


class Traveller:
    """Searches `city`, or the cities `at` a position, or else those where each photo was taken.

    Where positions cannot tell, because the photo or the city has none, a server's only city is searched.
    """

    def __init__(self, client: Client, *, city: str | None, at: Position | None) -> None:
        self.obstacle: SightmarkError | None = None  # what fails every photo alike, and is not waited for again
        self._client = client
        self._place = city if city is not None else at
        self._arrivals: dict[str | Position | None, Arrival] = {}
        self._arriving = threading.Lock()

    def ask_all(
        self, paths: Sequence[Path], *, budget: int, top: int, rotate: bool
    ) -> Iterator[Answer | SightmarkError]:
        def ask(path: Path) -> Answer | SightmarkError:
            if self.obstacle:
                return self.obstacle
            try:
                photo = open_photo(path)
                return self._client.search(photo, self.arrival_for(photo), budget=budget, top=top, rotate=rotate)
            except SightmarkError as error:
                return self._weighed(error)

        # One thread more than cores, since some are always waiting for the server.
        return on_all_cores(ask, paths, threads=core_count() + 1) if len(paths) > 1 else map(ask, paths)

    def arrival_for(self, photo: Photo) -> Arrival:
        place = self._place if self._place is not None else photo.position and photo.position.rounded()
        with self._arriving:
            if place not in self._arrivals:
                self._arrivals[place] = self._arrive(place)
            return self._arrivals[place]

    def _arrive(self, place: str | Position | None) -> Arrival:
        if place is None:
            if len(self._cities) != 1:
                raise InputError(f"the photo holds no position: give --city NAME or --at LAT,LON ({self._choice})")
            place = self._cities[0].id
        city, at = (place, None) if isinstance(place, str) else (None, place)
        try:
            with progress_on_demand("Fetching the model") as advance:
                return self._client.arrive(city, at=at, progress=advance)
        except NotFoundError as error:
            if self._place is None and at and [each.centre for each in self._cities] == [None]:
                return self._arrive(None)
            raise NotFoundError(f"{error} ({self._choice})") from error

    @cached_property
    def _cities(self) -> list[City]:
        """The first few."""
        return self._client.cities(limit=_CITIES_SHOWN + 1)

    @property
    def _choice(self) -> str:
        if not self._cities:
            return "the server has no cities yet: `sightmark import` makes one"
        shown = ", ".join(repr(city.id) for city in self._cities[:_CITIES_SHOWN])
        return f"the server has {shown}{' and more' if len(self._cities) > _CITIES_SHOWN else ''}"

    def _weighed(self, error: SightmarkError) -> SightmarkError:
        """The error itself if it concerns one photo, else the obstacle."""
        if advice := _ADVICE.get(type(error)):
            error = type(error)(f"{error} ({advice})")
        elif not isinstance(error, NotFoundError) or self._place is None:
            return error
        with self._arriving:
            self.obstacle = self.obstacle or error
            return self.obstacle
