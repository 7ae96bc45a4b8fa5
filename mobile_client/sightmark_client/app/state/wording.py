"""Figures and failures in a traveller's words."""

import time
import unicodedata

from sightmark.errors import SightmarkError
from sightmark.geo import Position
from sightmark_client import (
    BusyError,
    CertificateError,
    UnauthorizedError,
    UnavailableError,
    UnexpectedReplyError,
    UnreachableError,
)
from sightmark_client.app.state.sighting import Sighting, Status

_MOST_LINES = 30  # A label is one texture, and textures have a greatest height.
_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_SURENESS = ((0.95, "Very sure"), (0.8, "Fairly sure"), (0.5, "Likely"), (0.1, "Possible"), (0.0, "Unlikely"))
_PROBLEMS: dict[type[Exception], str] = {  # The first that fits.
    UnreachableError: "The server cannot be reached.",
    UnexpectedReplyError: "Something else answered instead of the server. This network may want you to sign in.",
    BusyError: "The server is busy.",
    UnavailableError: "The server cannot answer just now.",
    UnauthorizedError: "The server needs a key, or a new one.",
    CertificateError: "The server could not prove who it is. If it is a private one, use its pairing link.",
}
TIPS = {
    Status.ANSWERED: ("Fit the whole front in the picture", "Try its best-known side"),
    Status.NO_DETAIL: ("Hold still, and find more light", "Fill the picture with the building", "Wipe the lens"),
}


def plain(text: str, *, limit: int = 1500) -> str:
    """Other people's text made fit to draw: composed accents, no control characters, and an end."""
    text = unicodedata.normalize("NFC", text[: limit + 1].replace("\t", " "))
    text = "".join(char for char in text if char == "\n" or unicodedata.category(char) not in ("Cc", "Cs"))
    kept = "\n".join(text[:limit].split("\n")[:_MOST_LINES])
    return text if kept == text else kept + "…"


def problem(error: Exception) -> str:
    if known := next((text for kind, text in _PROBLEMS.items() if isinstance(error, kind)), None):
        return known
    if isinstance(error, OSError):
        return f"A file could not be read or saved: {error.strerror or error}."
    message = str(error) if isinstance(error, SightmarkError) else f"something went wrong ({type(error).__name__})"
    return message[:1].upper() + message[1:].rstrip(".") + "."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(number: int) -> str:
    if number < 10_000:
        return count(number, "byte")
    return f"{number / 1e3:.0f} KB" if number < 999_500 else f"{number / 1e6:.1f} MB"


def cost(sighting: Sighting) -> str:
    return f"{size(sighting.bytes_sent)} sent instead of {size(sighting.photo_bytes)}"


def sureness(confidence: float) -> str:
    """Never 100%: no answer is certain."""
    words = next((words for least, words in _SURENESS if confidence >= least), "Unlikely")
    return f"{words} · {min(confidence, 0.99):.0%}" if confidence >= 0.01 else words


def way(start: Position, end: Position) -> str:
    km = start.km_to(end)
    if km < 0.025:
        return "Within a few steps"
    distance = f"{round(km * 1000, -1):.0f} m" if km < 0.995 else f"{km:.1f} km" if km < 10 else f"{km:,.0f} km"
    return f"{distance} {_COMPASS[round(start.bearing_to(end) / 45) % 8]}"


def headline(sighting: Sighting) -> str:
    if sighting.match:
        return sighting.match.name
    return {
        Status.NEEDS_CITY: "Which city?",
        Status.WAITING: "Saved for later",
        Status.ANSWERED: "Not one we know",
        Status.NO_DETAIL: "Too little detail",
        Status.FAILED: "That did not work",
    }[sighting.status]


def explanation(sighting: Sighting) -> str:
    """For a photo that has no landmark to show."""
    usual = {
        Status.NEEDS_CITY: sighting.problem or "This photo does not say where it was taken.",
        Status.WAITING: f"{sighting.problem} Your photo is kept, and is answered as soon as the app gets through.",
        Status.ANSWERED: "It may not be in this guide, or another view may work better.",
        Status.NO_DETAIL: "The photo is too plain, dark or blurred to recognise. Nothing was sent.",
    }
    return usual.get(sighting.status, sighting.problem).strip()


def moment(timestamp: float) -> str:
    then = time.localtime(timestamp)
    day = "Today" if then[:3] == time.localtime()[:3] else f"{then.tm_mday} {time.strftime('%b %Y', then)}"
    return f"{day}, {time.strftime('%H:%M', then)}"
