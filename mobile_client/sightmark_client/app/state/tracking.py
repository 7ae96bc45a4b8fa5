"""Where the device is now, from fixes of several sources and ages."""

import time

from sightmark.geo import Fix


class TrackingOptions:
    lasts = 15 * 60  # seconds, after which a fix says nothing, not even the city
    walking = 1.4  # metres a second, by which a fix grows less accurate
    usual_accuracy = 100.0  # metres, for a source that states none: Wi-Fi and masts


class Tracker:
    def __init__(self) -> None:
        self._fix: Fix | None = None
        self._time = 0.0  # By the wall clock, which also runs while the phone sleeps.

    @property
    def fix(self) -> Fix | None:
        age = abs(time.time() - self._time)
        return Fix(self._fix.position, _accuracy(self._fix, age)) if self._fix and age < TrackingOptions.lasts else None

    def note(self, fix: Fix, age: float) -> None:
        """A vague fix does not replace a sharp one, unless it is newer and shows that the device has moved."""
        made = time.time() - max(age, 0)
        if held := self.fix:
            accuracy, held_accuracy = _accuracy(fix, max(age, 0)), _accuracy(held, 0)
            moved = made >= self._time and 1000 * fix.position.km_to(held.position) > accuracy + held_accuracy
            if accuracy > held_accuracy and not moved:
                return
        self._fix, self._time = fix, made


def _accuracy(fix: Fix, age: float) -> float:
    return (fix.accuracy or TrackingOptions.usual_accuracy) + TrackingOptions.walking * age
