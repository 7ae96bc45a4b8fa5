"""A downloaded city, as a traveller browses it."""

from collections.abc import Callable

from sightmark.answering import SearchableCity
from sightmark.errors import NotFoundError
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.languages import choose_text
from sightmark.packs.pack import Contents
from sightmark.search.index.positions import DISTRICT_METRES
from sightmark_client.locales import languages_for
from sightmark_client.records import City, Landmark


class Pack:
    """Immutable. `district` is the position that it was cut out around, or None for a whole city."""

    def __init__(self, data: bytes) -> None:
        self._contents = contents = Contents(data)
        self._covers = {each.id: contents.covers.get(each.cover or 0) for each in contents.landmarks}
        self._searchable: SearchableCity | None = None
        city = contents.city
        self.city = City(city.id, city.name, city.centre, city.radius_km, len(contents.landmarks), city.vocabulary)
        self.district: Position | None = city.district
        self.model_id = city.model
        self.bytes = len(data)

    def landmarks(self, language: str | None = None) -> list[Landmark]:
        """In order of id. `language` is as for `Client.speak`."""
        wanted, own, landmarks = languages_for(language), self._contents.city.language, []
        for each in sorted(self._contents.landmarks, key=lambda each: each.id):
            name, name_language = choose_text(wanted, each.name, own, each.names)
            text, text_language = choose_text(wanted, each.description, own, each.descriptions)
            cover = str(each.cover or "")
            landmarks.append(
                Landmark(each.id, name, text, each.link, each.position, cover, name_language, text_language)
            )
        return landmarks

    def cover(self, landmark: str) -> bytes | None:
        """A JPEG of 320 px; None for a landmark that has no picture to show."""
        return self._covers.get(landmark)

    def reaches(self, position: Position) -> bool:
        """False in a part of the city that the district leaves out, where only look-alikes could be named."""
        if self.district is None or not self.city.covers(position):
            return True
        distances = [self.district.km_to(each.position) for each in self._contents.landmarks if each.position]
        return self.district.km_to(position) <= max([DISTRICT_METRES / 1000, *distances])

    def searchable(self, vocabulary_for: Callable[[str], Vocabulary | None]) -> SearchableCity:
        if self._searchable is None:
            if (vocabulary := vocabulary_for(self.city.vocabulary)) is None:
                raise NotFoundError(f"the vocabulary of {self.city.id} is not in the cache: download the city again")
            self._searchable = self._contents.searchable(vocabulary)
        return self._searchable
