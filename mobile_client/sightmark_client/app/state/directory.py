"""A city's landmarks as a list to scroll and search, nearest first."""

import copy
import math
from collections.abc import Callable
from functools import partial

from sightmark.geo import Position
from sightmark.languages import searchable
from sightmark_client import Landmark
from sightmark_client.app.state import wording
from sightmark_client.app.state.landmarks import Landmarks, Listing
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.client import MAX_MATCHING

Named = tuple[Landmark, str]  # With its name as it is searched and sorted.


class DirectoryOptions:
    first = 100  # landmarks from a server, which is one request; the list doubles whenever its end is reached
    step_km = 0.03  # a shorter move is within the error of a fix, and does not sort the list again


class Directory:
    """A pack's landmarks come at once. Of the server's, it holds those scrolled to, and asks about the others."""

    def __init__(self, landmarks: Landmarks, workers: Workers, city: str, near: Position | None) -> None:
        self._landmarks = landmarks
        self._workers = workers
        self._near = near
        self._known: list[Named] = []
        self._found: list[Named] = []  # By the server, for `text`.
        self._left_out: str | None = None  # A landmark's id.
        self._complete = False
        self._loading: Job | None = None
        self._searching: Job | None = None
        self.city = city
        self.text = ""
        self.shown: tuple[Landmark, ...] = ()
        self.problem = ""

    @property
    def busy(self) -> bool:
        return bool(self._loading or self._searching)

    @property
    def known(self) -> int:
        return len(self._known)

    @property
    def by_distance(self) -> bool:
        return bool(self._near and self._known and self._known[0][0].position)

    def around(self, near: Position | None, *, without: str | None) -> "Directory":
        """Another list, which starts with what this one has loaded."""
        other = copy.copy(self)
        other._near, other._left_out, other._loading, other._searching = near, without, None, None
        other._known = _sorted(self._known, near)
        other.search("")
        return other

    def load(self) -> None:
        """What is shown stays until the new list is there."""
        self._fetch(max(self.known, DirectoryOptions.first), keep=False)

    def retry(self) -> None:
        if self.problem or not (self._known or self._complete):
            self.load()
            self.search(self.text)

    def extend(self) -> None:
        """The user has scrolled to the end."""
        if self._known and not (self._complete or self.busy or self.text or self.problem):
            self._fetch(2 * self.known, keep=True)

    def move(self, near: Position | None) -> None:
        before = self._near
        if near == before or (near and before and near.km_to(before) < DirectoryOptions.step_km):
            return
        self._near, self._known = near, _sorted(self._known, near)
        self._arrange()
        if near and not self._complete and (before is None or near.rounded() != before.rounded()):
            self.load()

    def search(self, text: str) -> None:
        self.text, self._found = text.strip(), []
        self._arrange()
        if self._searching:
            self._searching.cancel()
        self._searching = None
        if self.text and not self._complete:
            asked = self.city, self._near, DirectoryOptions.first, self.text[:MAX_MATCHING]
            work = partial(_read, partial(self._landmarks.from_server, *asked))
            self._searching = self._workers.start(work, lambda read: self._searched(read[0]), self._search_failed)

    def _fetch(self, limit: int, *, keep: bool) -> None:
        if self._loading:
            self._loading.cancel()
        self.problem = ""
        source = self._landmarks.from_server if keep else self._landmarks.listing
        work = partial(_read, partial(source, self.city, self._near, limit))
        self._loading = self._workers.start(work, lambda read: self._loaded(*read, keep=keep), self._failed)

    def _loaded(self, named: list[Named], complete: bool, *, keep: bool) -> None:
        """More landmarks go after those that are there, so that nothing moves under the finger."""
        self._loading, self._complete = None, complete
        self._known = _joined(self._known if keep else [], _sorted(named, self._near))
        self._arrange()

    def _searched(self, named: list[Named]) -> None:
        self._searching, self._found, self.problem = None, named, ""
        self._arrange()

    def _failed(self, error: Exception) -> None:
        self._loading, self.problem = None, wording.problem(error)

    def _search_failed(self, error: Exception) -> None:
        self._searching, self.problem = None, wording.problem(error)

    def _arrange(self) -> None:
        wanted = searchable(self.text)
        named = _joined([each for each in self._known if wanted in each[1]], self._found)
        self.shown = tuple(landmark for landmark, _ in named if landmark.id != self._left_out)


def _read(source: Callable[[], Listing], _job: Job) -> tuple[list[Named], bool]:
    landmarks, complete = source()
    return [(landmark, searchable(landmark.name)) for landmark in landmarks], complete


def _sorted(named: list[Named], near: Position | None) -> list[Named]:
    def order(each: Named) -> tuple[float, str]:
        landmark, name = each
        return near.km_to(landmark.position) if near and landmark.position else math.inf, name

    return sorted(named, key=order)


def _joined(first: list[Named], then: list[Named]) -> list[Named]:
    there = {landmark.id for landmark, _ in first}
    return first + [each for each in then if each[0].id not in there]
