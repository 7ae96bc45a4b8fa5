"""`sightmark query` and `sightmark sign`: the traveller's side, which needs none of the server's libraries."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from sightmark.answer import DEFAULT_TOP, Answer
from sightmark.errors import InputError
from sightmark.geo import Position
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_server.cli.options import (
    DEFAULT_SERVER,
    AllowHttp,
    AsJson,
    Budget,
    CaFile,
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
from sightmark_server.cli.output import fail, say, say_json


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
    from sightmark_server.cli.traveller import Failure, ask_all, connect

    failed = False
    with connect(
        server, key=key, sift_only=sift_only, allow_http=allow_http, ca_file=ca_file, language=language
    ) as client:
        placed = partial(client.search, at=at, accuracy=accuracy, use_position=not no_position)
        search = partial(placed, budget=budget, top=top or DEFAULT_TOP, rotate=rotate)
        answers = ask_all(client, photos, city or at, search, use_position=not no_position)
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
                _show(path, answer, with_references=top is not None)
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
    say(f"Wrote {len(signature):,} bytes for {arrival.city} to {output}.")


def verdict(answer: Answer) -> str:
    if answer.match is None:
        return "not known"
    return f"{answer.match.name} ({min(answer.match.confidence, 0.99):.0%} sure)"


def _show(path: Path, answer: Answer, *, with_references: bool) -> None:
    say(f"{path}: {verdict(answer)} in {answer.city}, {answer.bytes:,} bytes sent")
    for reference in answer.references if with_references else ():
        say(f"  {reference.score:8.2f}  photo {reference.photo}  {reference.landmark or '(background)'}")
