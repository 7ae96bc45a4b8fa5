"""Asks about many photos through one client, arriving once in each place."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from sightmark.errors import InputError, NotFoundError, SightmarkError
from sightmark.geo import Position
from sightmark.photos import Photo
from sightmark_client import (
    Answer,
    Arrival,
    CertificateError,
    Client,
    Pairing,
    PlainHttpError,
    UnauthorizedError,
    UnreachableError,
)
from sightmark_server.cli.output import progress_on_demand
from sightmark_server.importing.cores import core_count, on_all_cores
from sightmark_server.importing.files import open_photo

_ADVICE: dict[type[SightmarkError], str] = {
    UnreachableError: "is `sightmark serve` running, and --server right?",
    UnauthorizedError: "give it with --key",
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
    """Searches `city`, or the city `at` a position, or else the city where each photo was taken."""

    def __init__(self, client: Client, *, city: str | None, at: Position | None) -> None:
        self.obstacle: SightmarkError | None = None  # what fails every photo alike, and is not waited for again
        self._client = client
        self._place = city if city is not None else at
        self._arrivals: dict[str | Position, Arrival] = {}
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
        if place is None:
            raise InputError("the photo holds no position: give --city NAME or --at LAT,LON")
        with self._arriving:
            if place not in self._arrivals:
                city, at = (place, None) if isinstance(place, str) else (None, place)
                with progress_on_demand("Fetching the model") as advance:
                    self._arrivals[place] = self._client.arrive(city, at=at, progress=advance)
            return self._arrivals[place]

    def _weighed(self, error: SightmarkError) -> SightmarkError:
        """The error itself if it concerns one photo, else the obstacle."""
        if advice := _ADVICE.get(type(error)):
            error = type(error)(f"{error} ({advice})")
        elif not isinstance(error, NotFoundError) or self._place is None:
            return error
        with self._arriving:
            self.obstacle = self.obstacle or error
            return self.obstacle
