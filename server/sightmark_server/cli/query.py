"""`query`, `sign` and `download`: the traveller's side, which needs none of the server's libraries."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from sightmark.answer import DEFAULT_TOP, Answer
from sightmark.errors import InputError, NotFoundError, SightmarkError
from sightmark.geo import Position
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_server.cli.options import (
    DEFAULT_SERVER,
    AllowHttp,
    AsJson,
    Budget,
    CaFile,
    CityName,
    Key,
    NoPosition,
    Reading,
    SearchAt,
    SearchCity,
    Server,
    SiftOnly,
    at_option,
    refuse_both,
)
from sightmark_server.cli.output import counted, fail, progress, say, say_json

if TYPE_CHECKING:
    from sightmark.photos import Photo


def query(
    photos: Annotated[list[Path], Argument(metavar="PHOTO", readable=False, help="The photos to ask about.")],
    server: Server = DEFAULT_SERVER,
    city: SearchCity = None,
    at: Annotated[Position | None, at_option("Where the photos were taken. By default, where each says.")] = None,
    accuracy: Annotated[float | None, Option(min=0, metavar="METRES", help="How far off that position may be.")] = None,
    no_position: NoPosition = False,
    budget: Budget = DEFAULT_BYTES,
    top: Annotated[
        int | None, Option(min=1, max=1000, metavar="N", help="List this many best reference photos (in JSON, 5).")
    ] = None,
    as_json: AsJson = False,
    language: Reading = None,
    rotate: Annotated[bool, Option("--rotate", help="Try all four orientations, within the same bytes.")] = False,
    offline: Annotated[bool, Option("--offline", help="Ask the server's downloaded packs, and send nothing.")] = False,
    sift_only: SiftOnly = False,
    key: Key = None,
    allow_http: AllowHttp = False,
    ca_file: CaFile = None,
) -> None:
    """Ask a server what each photo shows.

    Only a signature is sent, and the position to about a kilometre. The exit status is 0 if every photo got an
    answer, "not known" included.
    """
    refuse_both(at=at, no_position=no_position)
    refuse_both(accuracy=accuracy, no_position=no_position)
    from sightmark_server.cli.traveller import Failure, Names, arrival_for, ask_all, connect

    failed = False
    with connect(
        server, key=key, sift_only=sift_only, allow_http=allow_http, ca_file=ca_file, language=language
    ) as client:
        placed = partial(client.search, at=at, accuracy=accuracy, use_position=not no_position)
        search = partial(placed, budget=budget, top=top or DEFAULT_TOP, rotate=rotate)

        def ask(photo: "Photo") -> Answer:
            if offline:
                return search(photo, city=city, offline=True)
            return search(photo, arrival_for(client, None if no_position else photo.position, city or at))

        names = Names(client, offline=offline, language=language)
        answers = ask_all(photos, ask, one_place=bool(city or at))
        for path, answer in zip(photos, answers, strict=True):
            if isinstance(answer, Failure):
                failed, error = True, answer.error
                if as_json:
                    say_json({"photo": str(path), "error": {"code": error.code, "message": str(error)}})
                elif answer.for_all:
                    raise error
                else:
                    fail(f"{path}: {error}")
            elif as_json:
                say_json({"photo": str(path)} | answer.to_dict())
            else:
                _show(path, answer, names.of, with_references=top is not None)
    if failed:
        raise Exit(1)


def sign(
    photo: Annotated[Path, Argument(metavar="PHOTO", readable=False, help="The photo.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to write the signature.")],
    server: Server = DEFAULT_SERVER,
    city: SearchCity = None,
    at: SearchAt = None,
    budget: Budget = DEFAULT_BYTES,
    sift_only: SiftOnly = False,
    key: Key = None,
    allow_http: AllowHttp = False,
    ca_file: CaFile = None,
) -> None:
    """Write the signature that `query` would send.

    Once a city's word list is in the cache, this works without the server.
    """
    refuse_both(city=city, at=at)
    from sightmark.photos import as_photo
    from sightmark_server.cli.traveller import arrival_for, connect

    picture = as_photo(photo)
    if output.exists() and output.samefile(photo):
        raise InputError(f"--output would overwrite the photo {photo}")
    with connect(server, key=key, sift_only=sift_only, allow_http=allow_http, ca_file=ca_file) as client:
        arrival = arrival_for(client, picture.position, at or city)
        signature = client.sign(picture, arrival, budget=budget)
    output.write_bytes(signature)
    say(f"Wrote {len(signature):,} bytes for {arrival.details.name} to {output}.")


def download(
    city: CityName,
    server: Server = DEFAULT_SERVER,
    at: Annotated[Position | None, at_option("Where you will be, if the city is too large to come whole.")] = None,
    remove: Annotated[bool, Option("--remove", help="Delete the downloaded pack instead.")] = False,
    sift_only: SiftOnly = False,
    key: Key = None,
    allow_http: AllowHttp = False,
    ca_file: CaFile = None,
) -> None:
    """Keep a city for `query --offline`.

    This fetches its pack, and the model if the server has one. Run it again to fetch what has changed, or to go on
    where it stopped.
    """
    from sightmark_server.cli.traveller import advised, connect, naming_options

    with connect(server, key=key, sift_only=sift_only, allow_http=allow_http, ca_file=ca_file) as client:
        if remove:
            if not client.remove_pack(city):
                raise NotFoundError(f"the cache has no pack of {city!r} from this server")
            return say(f"Removed the pack of {city}.")
        try:
            with naming_options(), progress(f"Downloading {city}") as advance:
                pack = client.download(city, at=at, progress=advance)
        except SightmarkError as error:
            raise advised(error) from error
    where = f" around {pack.district.lat},{pack.district.lon}" if pack.district else ""
    size = f"{counted(pack.city.landmarks, 'landmark')}{where}, {pack.bytes / 1e6:,.2f} MB"
    return say(f"{pack.city.name} is ready for `sightmark query --offline`: {size}.")


def verdict(answer: Answer) -> str:
    if answer.match is None:
        return "not known"
    return f"{answer.match.name} ({min(answer.match.confidence, 0.99):.0%} sure)"


def _show(path: Path, answer: Answer, name_of: Callable[..., str], *, with_references: bool) -> None:
    sent = f"{answer.bytes:,} bytes sent" if answer.bytes else "nothing sent"
    say(f"{path}: {verdict(answer)} in {name_of(answer.city)}, {sent}")
    for reference in answer.references if with_references else ():
        label = name_of(answer.city, reference.landmark) if reference.landmark else "(background)"
        say(f"  {reference.score:8.2f}  photo {reference.photo}  {label}")
