"""Asking the packs about a photo."""

from collections.abc import Sequence

from sightmark.answer import Answer, winner_of
from sightmark.errors import InputError, NotFoundError
from sightmark.geo import Fix, Position
from sightmark.photos import Photo
from sightmark.search.index.entry import describe_reference
from sightmark.search.index.packed import WholeQuery
from sightmark_client.cache import Cache
from sightmark_client.models import Models
from sightmark_client.orientations import orientations_of, surest
from sightmark_client.packs.pack import Pack
from sightmark_client.packs.shelf import Shelf
from sightmark_client.records import CITY_OR_POSITION, listed


class OfflineSearch:
    def __init__(self, cache: Cache, shelf: Shelf, models: Models | None) -> None:
        self._cache = cache
        self._shelf = shelf
        self._models = models

    def packs_for(self, chosen: str | Position | None, fix: Fix | None) -> list[Pack]:
        """As online: one city by its id or name, or all that cover a position, or else the only one."""
        where = fix.position if chosen is None and fix else chosen
        if isinstance(where, str) and (pack := self._shelf.get(where)):
            return [pack]
        packs, faults = self._shelf.all()
        if isinstance(where, str):
            found = [pack for pack in packs if pack.city.is_named(where)]
            if len(found) > 1:
                raise NotFoundError(f"give the id of one city with that name: {listed([pack.city for pack in found])}")
        elif faults:  # Without one of the cities, a look-alike in another might be named.
            raise faults[0]
        elif where and (chosen or [pack.city.centre for pack in packs] != [None]):
            found = sorted((pack for pack in packs if pack.city.covers(where)), key=lambda p: p.city.km_from(where))
        elif len(found := packs) > 1:
            cities = listed([pack.city for pack in packs])
            raise InputError(f"the photo holds no position: give {CITY_OR_POSITION} (there are packs of {cities})")
        if found:
            return found
        if faults:
            raise faults[0]
        wanted = f" of {where!r}" if isinstance(where, str) else " for that position" if where else ""
        others = f"there are packs of {listed([pack.city for pack in packs])}" if packs else "download a city first"
        raise NotFoundError(f"the cache has no pack{wanted} from this server ({others})")

    def search(
        self,
        packs: Sequence[Pack],
        photo: Photo,
        fix: Fix | None,
        orientations: int,
        top: int,
        candidates: int,
        languages: Sequence[str],
    ) -> Answer:
        if top < 0 or candidates < 0:
            raise InputError("an answer lists 0 or more references, and as many candidates")
        if fix and (far := [pack.city.id for pack in packs if not pack.reaches(fix.position)]):
            raise NotFoundError(f"the pack of {far[0]} is for another district: download it again, for this position")
        answers: list[Answer] = []
        for turned, turn_back in orientations_of(photo, orientations):
            answers.append(turn_back(self._ask(packs, turned, fix, top, candidates, languages)))
            if answers[-1].match and not fix:  # A name that a position gave may rest on chance matches.
                break
        return surest(answers)

    def _ask(
        self, packs: Sequence[Pack], photo: Photo, fix: Fix | None, top: int, candidates: int, languages: Sequence[str]
    ) -> Answer:
        queries: dict[tuple[str, str | None], WholeQuery] = {}
        answers = []
        for pack in packs:
            city = pack.searchable(self._cache.vocabulary)
            vocabulary = city.index.vocabulary
            if (key := (vocabulary.id, pack.model_id)) not in queries:
                model = self._models.load(pack.model_id) if self._models and pack.model_id else None
                queries[key] = WholeQuery.of(describe_reference(photo, vocabulary, model), vocabulary, pack.model_id)
            answers.append(city.answer(queries[key], fix, top, candidates, languages).answer)
        return winner_of(answers, candidates=candidates)
