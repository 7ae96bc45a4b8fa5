"""The searchable list of cities."""

from collections.abc import Callable

from sightmark.languages import searchable
from sightmark_client import City, Client
from sightmark_client.app.state import wording
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.workers import Job, Workers

SHOWN = 40  # A longer list is narrowed by typing, which then asks the server.


class CityList:
    """Without a connection it lists the cities that are saved."""

    def __init__(self, client: Client, navigation: Navigation, workers: Workers) -> None:
        self._client = client
        self._navigation = navigation
        self._workers = workers
        self._known: dict[str, City] = {}
        self._saved: set[str] = set()
        self._has_all = False
        self._text = ""
        self._job: Job | None = None
        self._chosen: Callable[[City], None] | None = None
        self.for_photo = False
        self.rows: tuple[City, ...] = ()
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

    def _listed(self, cities: list[City], *, everything: bool) -> None:
        self._job, self.problem, self._has_all = None, "", everything
        self._known = ({} if everything else self._known) | {city.id: city for city in cities}
        self._arrange()

    def _failed(self, error: Exception) -> None:
        self._job, self.problem = None, wording.problem(error)

    def _arrange(self) -> None:
        wanted = searchable(self._text)
        found = [city for city in self._known.values() if wanted in searchable(f"{city.name}\n{city.id}")]
        found.sort(key=lambda city: (city.id not in self._saved, searchable(city.name)))
        self.rows = tuple(found[:SHOWN])
        self.has_more = len(found) > SHOWN
