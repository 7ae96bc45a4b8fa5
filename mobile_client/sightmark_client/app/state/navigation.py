"""Which page is in front, and what lies over it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile
from typing import Any

NOTICE_SECONDS = 5


class Page(Enum):
    SETUP = auto()
    HOME = auto()
    SIGHTING = auto()  # Its subject is the sighting's id,
    LANDMARK = auto()  # an `Entry`,
    CHOICE = auto()  # a `Directory`,
    PICTURE = auto()  # a `Picture`.
    CROP = auto()
    OFFER = auto()
    CITIES = auto()
    HISTORY = auto()
    SETTINGS = auto()
    WEBCAM = auto()
    FILES = auto()


@dataclass(frozen=True)
class Question:
    """Asked before a step that is risky or cannot be undone."""

    title: str
    text: str
    yes: str
    then: Callable[[], None]


@dataclass(eq=False)
class Stop:
    """A page on the user's way, which comes back as it was left."""

    page: Page
    subject: Any = None
    scrolled: float = 0  # Pixels from the top.


class Navigation:
    def __init__(self) -> None:
        self._stops = [Stop(Page.SETUP)]
        self.home = Stop(Page.HOME)
        self.question: Question | None = None
        self._notice = ""
        self._notice_ends = 0.0

    @property
    def stop(self) -> Stop:
        return self._stops[-1]

    @property
    def page(self) -> Page:
        return self.stop.page

    @property
    def can_go_back(self) -> bool:
        return len(self._stops) > 1

    @property
    def notice(self) -> str:
        return self._notice if time.monotonic() < self._notice_ends else ""

    def subject_of(self, page: Page) -> Any:
        """That of the last such page, also if it lies under others."""
        return next((stop.subject for stop in reversed(self._stops) if stop.page is page), None)

    def open(self, page: Page, subject: object = None) -> None:
        if (page, subject) != (self.page, self.stop.subject):
            self._stops.append(Stop(page, subject))

    def go_home(self) -> None:
        self._stops, self.question = [self.home], None

    def close(self, page: Page) -> None:
        if page is self.page:
            self.back()

    def back_to(self, page: Page) -> None:
        while self.page is not page and self.can_go_back:
            self._stops.pop()
        self.stop.scrolled = 0

    def forget(self, subject: object) -> None:
        """Close its page, and all that were opened from there."""
        self._stops = list(takewhile(lambda stop: stop.subject != subject, self._stops))

    def back(self) -> bool:
        """False if there was nowhere to go back to."""
        if self.question:
            self.question = None
        elif self.can_go_back:
            self._stops.pop()
        else:
            return False
        return True

    def agree(self) -> None:
        question, self.question = self.question, None
        if question:
            question.then()

    def tell(self, notice: str) -> None:
        self._notice, self._notice_ends = notice, time.monotonic() + NOTICE_SECONDS
