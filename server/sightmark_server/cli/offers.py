"""`sightmark offer`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sightmark.errors import InputError
from sightmark_server.cli.local import library, show_records
from sightmark_server.cli.options import AsJson, CityName, refuse_both
from sightmark_server.cli.output import progress, say

OfferIds = Annotated[list[str], Argument(metavar="ID", help="Offers' ids, as `offer list` shows them.")]


def list_all(
    city: CityName,
    pictures: Annotated[Path | None, Option(metavar="DIR", help="Also save each here, as offered-ID.jpg.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the photos that wait."""
    with library() as guide:
        offers = guide.offers(city)
        try:
            if pictures:
                pictures.mkdir(parents=True, exist_ok=True)
                for offer in offers:
                    (pictures / f"offered-{offer.id}.jpg").write_bytes(guide.offered_picture(offer.id, city=city))
        except OSError as error:
            raise InputError(f"{error.filename or pictures}: {error.strerror}") from error
        advice = (
            "" if guide.city(city).takes_offers else " `sightmark city edit CITY --offers` lets visitors offer them."
        )
        columns = "id", "time", "name", "landmark_name", "guess_name", "position"
        show_records(offers, columns, as_json=as_json, if_none=f"No photos wait.{advice}")


def accept(
    ids: OfferIds,
    city: CityName,
    landmark: Annotated[str | None, Option(metavar="ID", help="The landmark that they show.")] = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="Or its name. A new one is made.")] = None,
) -> None:
    """Make them reference photos: by default, under the name that the visitor gave."""
    refuse_both(landmark=landmark, name=name)
    with library() as guide:
        for offer in dict.fromkeys(ids):
            with progress("Accepting"):
                photo = guide.accept_offer(offer, city=city, landmark=landmark, name=name)
            say(f"Offer {offer} is now photo {photo.id} of {guide.landmark(str(photo.landmark), city=city).name}.")


def decline(ids: OfferIds, city: CityName) -> None:
    """Delete offered photos."""
    with library() as guide:
        for offer in dict.fromkeys(ids):
            guide.decline_offer(offer, city=city)
            say(f"Declined offer {offer}.")
