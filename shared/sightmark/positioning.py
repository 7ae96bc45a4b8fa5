"""What becomes of a photo's position around a search, alike in a client and in a server that is handed the photo."""

from dataclasses import replace

from sightmark.answer import Answer
from sightmark.errors import InputError
from sightmark.geo import Fix, Position, PositionLike
from sightmark.search.proximity import ProximityOptions, with_exact_position


class PositioningOptions:
    outskirts_km = 5.0  # beyond a city's radius, from where a tower may still be seen; farther, a position is wrong
    viewpoint_km = 2.0  # from its landmark, up to which it is told where a reference was taken
    rounded_accuracy = 500.0  # metres, for a position with two decimals: it was typed to say which part of town


def fix_for(own: Fix | None, at: PositionLike | None, accuracy: float | None, *, use_position: bool) -> Fix | None:
    """Where a photo was taken: `at`, or else where it says itself. Likewise, `accuracy` overrules its own."""
    if not use_position:
        if at is not None or accuracy is not None:
            raise InputError("give no position and no accuracy for a search that is to use none")
        return None
    if at is None:
        return own if own is None or accuracy is None else Fix(own.position, accuracy)
    position = Position.of(at)
    if accuracy is None and position == Position(round(position.lat, 2), round(position.lon, 2)):
        accuracy = PositioningOptions.rounded_accuracy
    return Fix(position, accuracy)


def is_in_reach(position: Position, centre: Position | None, radius_km: float) -> bool:
    """Whether a position counts in a city. One that has no centre knows no position to compare it with."""
    return centre is not None and position.km_to(centre) <= radius_km + PositioningOptions.outskirts_km


def candidates_to_weigh(wanted: int) -> int:
    return max(wanted, ProximityOptions.candidates)


def weighed(answer: Answer, fix: Fix, *, candidates: int) -> Answer:
    """By the exact position, and then with no more candidates than were wanted."""
    answer = with_exact_position(answer, fix)
    return replace(answer, candidates=answer.candidates[:candidates])
