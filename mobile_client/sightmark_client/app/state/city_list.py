"""The searchable list of cities, and fetching one ahead of a trip."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from sightmark_client import City, Client, UnreachableError
from sightmark_client.app.state import wording
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say

SHOWN = 40  # A longer list is narrowed by typing, which then asks the server.


@dataclass(frozen=True)
class CityRow:
    city: City
    saved: bool
    fetching: bool


class CityList:
    """Without a connection it lists the cities that are saved."""

    def __init__(self, client: Client, navigation: Navigation, workers: Workers) -> None:
        self._client = client
        self._navigation = navigation
        self._workers = workers
        self._known: dict[str, City] = {}
        self._saved: set[str] = set()
        self._fetching: set[str] = set()
        self._has_all = False
        self._text = ""
        self._job: Job | None = None
        self._chosen: Callable[[City], None] | None = None
        self.for_photo = False
        self.rows: tuple[CityRow, ...] = ()
        self.has_more = False
        self.problem = ""

    @property
    def loading(self) -> bool:
        return self._job is not None

    def open(self, chosen: Callable[[City], None], *, for_photo: bool = False) -> None:
        self._chosen, self.for_photo = chosen, for_photo
        self._known = {city.id: city for city in self._client.saved_cities()}
        self._saved, self._has_all = set(self._known), False
        self.search("")
        self._navigation.open(Page.CITIES)

    def choose(self, city: City) -> None:
        self._navigation.close(Page.CITIES)
        if self._chosen:
            self._chosen(city)

    def search(self, text: str) -> None:
        self._text = text.strip()
        self._arrange()
        if self._has_all:
            return
        if self._job:
            self._job.cancel()
        asked = self._text
        self._job = self._workers.start(
            lambda _job: self._client.cities(asked, limit=SHOWN + 1),
            lambda cities: self._listed(cities, everything=not asked and len(cities) <= SHOWN),
            self._failed,
        )

    def fetch(self, city: City) -> None:
        def arrive(_job: Job) -> None:
            if not self._client.arrive(city.id).online:
                raise UnreachableError("the city came from the cache")

        def finished(error: Exception | None) -> None:
            self._fetching.discard(city.id)
            self._saved = {saved.id for saved in self._client.saved_cities()}
            self._navigation.tell(wording.problem(error) if error else say("city_prepared", city=city.name))
            self._arrange()

        self._fetching.add(city.id)
        self._arrange()
        self._workers.start(arrive, finished, finished)

    def _listed(self, cities: list[City], *, everything: bool) -> None:
        self._job, self.problem, self._has_all = None, "", everything
        self._known = ({} if everything else self._known) | {city.id: city for city in cities}
        self._arrange()

    def _failed(self, error: Exception) -> None:
        self._job, self.problem = None, wording.problem(error)

    def _arrange(self) -> None:
        wanted = _folded(self._text)
        found = [city for city in self._known.values() if wanted in _folded(city.name) or wanted in _folded(city.id)]
        found.sort(key=lambda city: (city.id not in self._saved, _folded(city.name)))
        self.rows = tuple(CityRow(city, city.id in self._saved, city.id in self._fetching) for city in found[:SHOWN])
        self.has_more = len(found) > SHOWN


def _folded(text: str) -> str:
    """So that "timisoara" finds Timișoara."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
