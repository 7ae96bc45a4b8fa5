"""Which page is in front, and what lies over it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

NOTICE_SECONDS = 5


class Page(Enum):
    SETUP = auto()
    HOME = auto()
    SIGHTING = auto()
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


class Navigation:
    def __init__(self) -> None:
        self._pages = [Page.SETUP]
        self.question: Question | None = None
        self._notice = ""
        self._notice_ends = 0.0

    @property
    def page(self) -> Page:
        return self._pages[-1]

    @property
    def can_go_back(self) -> bool:
        return len(self._pages) > 1

    @property
    def notice(self) -> str:
        return self._notice if time.monotonic() < self._notice_ends else ""

    def open(self, page: Page) -> None:
        if page is not self.page:
            self._pages.append(page)

    def start_from(self, *pages: Page) -> None:
        self._pages = list(pages)
        self.question = None

    def close(self, page: Page) -> None:
        if page is self.page:
            self.back()

    def back(self) -> bool:
        """False if there was nowhere to go back to."""
        if self.question:
            self.question = None
        elif self.can_go_back:
            self._pages.pop()
        else:
            return False
        return True

    def agree(self) -> None:
        question, self.question = self.question, None
        if question:
            question.then()

    def tell(self, notice: str) -> None:
        self._notice, self._notice_ends = notice, time.monotonic() + NOTICE_SECONDS
