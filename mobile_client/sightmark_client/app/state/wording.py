"""Figures and failures in a traveller's words."""

import time
import unicodedata

from sightmark.errors import (
    MismatchError,
    NotFoundError,
    PanoramaError,
    PhotoError,
    SightmarkError,
    TooLargeError,
)
from sightmark.geo import Position
from sightmark.translations import FALLBACK
from sightmark_client import (
    AddressError,
    BusyError,
    CertificateError,
    DownloadError,
    PackOffer,
    ServerError,
    UnauthorizedError,
    UnavailableError,
    UnexpectedReplyError,
    UnreachableError,
)
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.words import WordedPhotoError, amount, cause_of, language, say

_MOST_LINES = 30  # A label is one texture, and textures have a greatest height.
_COMPASS = ("north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west")
_SURENESS = ((0.95, "very_sure"), (0.8, "fairly_sure"), (0.5, "likely"), (0.1, "possible"))
_PROBLEMS: dict[type[Exception], str] = {  # The first that fits.
    UnreachableError: "error_unreachable",
    UnexpectedReplyError: "error_unexpected_reply",
    BusyError: "error_busy",
    UnavailableError: "error_unavailable",
    UnauthorizedError: "error_unauthorized",
    CertificateError: "error_certificate",
    PanoramaError: "error_panorama",
}
_KINDS: dict[type[Exception], str] = {  # An error's own message says more, but only in English.
    AddressError: "error_address",
    DownloadError: "error_download",
    ServerError: "error_server",
    NotFoundError: "error_not_found",
    MismatchError: "error_changed",
    PhotoError: "error_photo",
    TooLargeError: "error_too_large",
    MemoryError: "error_memory",
}
_HEADLINES = {
    Status.NEEDS_CITY: "which_city",
    Status.WAITING: "saved",
    Status.ANSWERED: "not_known",
    Status.NO_DETAIL: "no_detail",
    Status.FAILED: "failed",
}
_TIPS = {
    Status.ANSWERED: ("tip_whole_front", "tip_known_side"),
    Status.NO_DETAIL: ("tip_hold_still", "tip_fill", "tip_lens"),
}


def plain(text: str, *, limit: int = 1500) -> str:
    """Other people's text made fit to draw: composed accents, no control characters, and an end."""
    text = unicodedata.normalize("NFC", text[: limit + 1].replace("\t", " "))
    text = "".join(char for char in text if char == "\n" or unicodedata.category(char) not in ("Cc", "Cs"))
    kept = "\n".join(text[:limit].split("\n")[:_MOST_LINES])
    return text if kept == text else kept + "…"


def problem(error: Exception) -> str:
    if isinstance(error, WordedPhotoError):
        return str(error)
    if isinstance(disk := error.__cause__ if type(error) is SightmarkError else error, OSError):
        return say("error_file", cause=cause_of(disk))
    english = language() == FALLBACK
    for kind, key in (_PROBLEMS if english else _PROBLEMS | _KINDS).items():
        if isinstance(error, kind):
            return say(key)
    if not isinstance(error, SightmarkError):
        return say("error_other", cause=type(error).__name__)
    message = str(error).rstrip(".")
    return f"{message[:1].upper()}{message[1:]}." if english else say("error_other", cause=message)


def size(number: int) -> str:
    if number < 10_000:
        return say("bytes", count=number)
    return amount("kilobytes", number / 1e3) if number < 999_500 else amount("megabytes", number / 1e6, 1)


def progress(fraction: float, total: int) -> str:
    return say("progress", percent=amount("percent", int(100 * fraction)), size=size(total))


def pack_offer(offer: PackOffer) -> str:
    what = say("pack_district" if offer.district else "pack_text")
    return f"{what}\n{say('landmarks', count=offer.landmarks)} · {size(offer.bytes)}"


def cost(sighting: Sighting) -> str:
    if sighting.offered:
        return say("was_offered")
    if not sighting.bytes_sent:
        return say("nothing_sent")
    return say("cost", sent=size(sighting.bytes_sent), photo=size(sighting.photo_bytes))


def sureness(confidence: float) -> str:
    """Never 100%: no answer is certain."""
    words = say(next((key for least, key in _SURENESS if confidence >= least), "unlikely"))
    return f"{words} · {amount('percent', 100 * min(confidence, 0.99))}" if confidence >= 0.01 else words


def way_to(landmark: Position | None, here: Position | None, taken_at: Position | None = None) -> str:
    """From the user or else from their photo's spot, where any of it is known."""
    if landmark and here:
        return say("way_from_you", way=way(here, landmark))
    return say("way_from_photo", way=way(taken_at, landmark)) if landmark and taken_at else ""


def way(start: Position, end: Position) -> str:
    km = start.km_to(end)
    if km < 0.025:
        return say("few_steps")
    distance = amount("metres", round(km * 1000, -1)) if km < 0.995 else amount("kilometres", km, 1 if km < 10 else 0)
    return say("way", distance=distance, direction=say(_COMPASS[round(start.bearing_to(end) / 45) % 8]))


def headline(sighting: Sighting) -> str:
    if sighting.landmark:
        return sighting.landmark.name
    if sighting.named:
        return say("not_this", name=sighting.described(sighting.named.landmark).name)
    return say("unsure" if sighting.answer and sighting.status is Status.WAITING else _HEADLINES[sighting.status])


def explanation(sighting: Sighting) -> str:
    """For a photo that has no landmark to show."""
    usual = {
        Status.NEEDS_CITY: sighting.problem or say("which_city_text"),
        Status.WAITING: say("unsure_text") if sighting.answer else say("saved_text", problem=sighting.problem),
        Status.ANSWERED: say("not_known_text"),
        Status.NO_DETAIL: say("no_detail_text"),
    }
    return usual.get(sighting.status, sighting.problem).strip()


def tips(sighting: Sighting) -> list[str]:
    return [say(key) for key in _TIPS.get(sighting.status, ())]


def moment(timestamp: float) -> str:
    then = time.localtime(timestamp)
    clock = time.strftime("%H:%M", then)
    if then[:3] == time.localtime()[:3]:
        return say("today", time=clock)
    month = say("months").split(",")[then.tm_mon - 1]
    return say("date", day=str(then.tm_mday), month=month, year=str(then.tm_year), time=clock)
