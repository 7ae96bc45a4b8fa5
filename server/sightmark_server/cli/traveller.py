"""The client as the commands use it: many photos at once, and errors that name the options."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sightmark.errors import FormatError, InputError, NotFoundError, SightmarkError
from sightmark.geo import Position
from sightmark.photos import Photo, open_photo, refuse_panorama
from sightmark_client import (
    Answer,
    Arrival,
    CertificateError,
    Client,
    DownloadError,
    Pairing,
    PlainHttpError,
    UnauthorizedError,
    UnreachableError,
)
from sightmark_client.records import CITY_OR_POSITION
from sightmark_server.cli.output import progress_on_demand
from sightmark_server.cores import core_count, on_all_cores

_ADVICE: dict[type[SightmarkError], str] = {
    UnreachableError: "is `sightmark serve` running, and --server right?",
    UnauthorizedError: "give it with --key",
    DownloadError: "if that is the model, --sift-only does without it",
    CertificateError: "give its pairing link as --server, or its authority as --ca-file",
}


class Failure(NamedTuple):
    error: SightmarkError
    for_all: bool  # it fails every photo alike, and is not waited for again


class Names:
    """Those behind an answer's ids, each asked for once. An answer is worth showing without, so then the id does."""

    def __init__(self, client: Client, *, offline: bool, language: str | None) -> None:
        self._client = client
        self._known: dict[tuple[str, str | None], str] = {}
        self._offline = offline
        self._language = language

    def of(self, city: str, landmark: str | None = None) -> str:
        if (city, landmark) not in self._known:
            self._known[city, landmark] = landmark or city
            with suppress(SightmarkError):
                self._look_up(city, landmark)
        return self._known[city, landmark]

    def _look_up(self, city: str, landmark: str | None) -> None:
        if not self._offline:
            found = self._client.landmark(city, landmark) if landmark else self._client.city(city)
            self._known[city, landmark] = found.name
        elif pack := self._client.pack(city):
            self._known |= {(city, each.id): each.name for each in pack.landmarks(self._language)}
            self._known[city, None] = pack.city.name


def connect(
    server: str,
    *,
    key: str | None,
    sift_only: bool,
    allow_http: bool,
    ca_file: Path | None,
    language: str | None = None,
) -> Client:
    pairing = Pairing.parse(server)
    try:
        return Client(
            pairing.server,
            key=key or pairing.key,
            fingerprint=pairing.fingerprint,
            use_model=not sift_only,
            allow_http=allow_http,
            verify=ca_file,
            language=language,
        )
    except PlainHttpError as error:
        raise PlainHttpError(f"{error} (--allow-http allows it)") from error


def arrival_for(client: Client, taken_at: Position | None, where: str | Position | None) -> Arrival:
    with naming_options(), progress_on_demand("Fetching the model") as advance:
        return client.arrival_for(taken_at, where, progress=advance)


@contextmanager
def naming_options() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = str(error).replace(CITY_OR_POSITION, "--city NAME or --at LAT,LON")
        raise type(error)(message.replace("give a position", "give --at LAT,LON")) from error


def advised(error: SightmarkError) -> SightmarkError:
    return type(error)(f"{error} ({_ADVICE[type(error)]})") if type(error) in _ADVICE else error


def ask_all(paths: Sequence[Path], search: Callable[[Photo], Answer], *, one_place: bool) -> Iterator[Answer | Failure]:
    obstacles: list[Failure] = []

    def ask(path: Path) -> Answer | Failure:
        if obstacles:
            return obstacles[0]
        try:
            with naming_options():
                return search(refuse_panorama(open_photo(path)))
        except SightmarkError as error:
            if not (type(error) in _ADVICE or (isinstance(error, NotFoundError | FormatError) and one_place)):
                return Failure(error, for_all=False)
            obstacles.append(Failure(advised(error), for_all=True))
            return obstacles[0]

    # One thread more than cores, since some are always waiting for the server.
    return on_all_cores(ask, paths, threads=core_count() + 1) if len(paths) > 1 else map(ask, paths)
