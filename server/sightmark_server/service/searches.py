"""From a signature, or an uploaded photo, to the finished answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from sightmark.answer import DEFAULT_TOP, Answer, Match, winner_of
from sightmark.answering import Taken
from sightmark.arrays import Floats
from sightmark.errors import DamageError, InputError, MismatchError, NotFoundError
from sightmark.features.model import Model
from sightmark.geo import Fix, Position
from sightmark.photos import Photo, refuse_panorama
from sightmark.search.search import matched_keypoints
from sightmark.signature.coding import decode
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark.signing import compress, describe_query
from sightmark_server.service.cities import Cities
from sightmark_server.store.catalogue.rows import find_city, find_photo
from sightmark_server.store.query_log import QueryLog
from sightmark_server.store.snapshots import Snapshot
from sightmark_server.store.stores import Stores

MAX_TOP = 1000


class PhotoSearchOptions:
    # From this confidence by keypoints alone, the model is not run. Over all sizes of signature and shapes of city, as
    # many tuning photos then get a wrong name as if it always were; at 0.99, a tenth more do.
    sure = 0.998


class Query(NamedTuple):
    """A signature, and the cities to search with it. They share its vocabulary."""

    cities: Sequence[str]
    signature: bytes
    photo: Photo | None = None  # that was signed, if it is at hand
    with_code: Callable[[], bytes] | None = None  # runs the model, and signs the photo again

    def as_a_client_would(self) -> "Query":
        return Query(self.cities, self.with_code(), self.photo) if self.with_code else self


class Searched(NamedTuple):
    answer: Answer
    signature: bytes  # the one that it answers
    list_id: str  # of the first city, which a client signs for
    model_id: str | None  # likewise


class _Found(NamedTuple):
    snapshot: Snapshot
    signature: bytes
    answer: Answer
    ranked: list[Match]  # see `Answered`
    near: Position | None


class Searches:
    def __init__(self, stores: Stores, log: QueryLog, on_damage: Callable[[str], str]) -> None:
        """`on_damage` is told the city, and returns what will happen next, in words."""
        self._stores = stores
        self._log = log
        self._on_damage = on_damage

    def by_signature(
        self,
        city: str,
        data: bytes,
        *,
        taken: Taken = None,
        follows: str | None = None,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
    ) -> Answer:
        return self.run([Query([city], data)], taken=taken, follows=follows, top=top, candidates=candidates).answer

    def by_photo(
        self,
        where: str | Position,
        photo: Photo,
        *,
        taken: Taken = None,
        budget: int = DEFAULT_BYTES,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
        log: bool = True,
        languages: Sequence[str] = (),
    ) -> Answer:
        queries = self.sign(where, photo, budget)
        return self.run(queries, taken=taken, top=top, candidates=candidates, log=log, languages=languages).answer

    def sign(self, where: str | Position, photo: Photo, budget: int) -> list[Query]:
        """For one city, or for each vocabulary among those that cover a position. `run` may add the codes."""
        refuse_panorama(photo)
        if isinstance(where, str):
            groups = [[where]]
        else:
            groups = [[city.id for city in group] for group in Cities(self._stores).groups_at(where)]
        vector_by = cache(lambda model: model.describe(photo))
        return [self._sign(group, photo, budget, vector_by) for group in groups]

    def run(
        self,
        queries: list[Query],
        *,
        taken: Taken = None,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
        log: bool = True,
        follows: str | None = None,
        languages: Sequence[str] = (),
    ) -> Searched:
        """`follows` is the query of an earlier try with the same photo. `languages` are the reader's."""
        if not (0 <= top <= MAX_TOP and 0 <= candidates <= MAX_TOP):
            raise InputError(f"an answer lists between 0 and {MAX_TOP} references, and as many candidates")
        find = partial(_find, taken=taken, top=top, candidates=candidates, languages=languages)
        found, answer = self._in_each_city(queries, find, candidates)
        if any(each.with_code for each in queries) and not _is_sure(answer, found):
            coded = [each.as_a_client_would() for each in queries]
            with suppress(MismatchError):  # the model has just been removed, and the first answer stands
                found, answer = self._in_each_city(coded, find, candidates)
        if photo := queries[0].photo:
            answer = answer.with_regions(photo.unlevelled_box)
        snapshot, data, own, ranked, near = _winner(found, answer)
        logged = answer.match
        # Beside the signature, a confidence by the exact position would tell how far off the photo was taken.
        if logged and own.match and near and isinstance(taken, Fix):
            kept = logged.confidence / own.match.confidence  # less than all where another city has a rival
            rough = next(each.confidence for each in ranked if each.landmark == logged.landmark)
            logged = replace(logged, confidence=rough * kept)
        query = self._log.record(snapshot.city, data, logged, likeliest=ranked, near=near, keep=log, follows=follows)
        first = found[0].snapshot
        return Searched(replace(answer, query=query), data, first.word_list.id, first.city.served_model_id)

    def matched_keypoints(self, city: str, signature: bytes, photo: str) -> Floats:
        """(m, 4): x and y in the levelled query, then in the reference, as fractions of width and height."""
        with self._snapshot(city) as snapshot:
            with self._stores.catalogue.read() as sql:
                number = find_photo(sql, find_city(sql, city), photo).id
            return matched_keypoints(snapshot.index, decode(signature), number)

    def _in_each_city(
        self, queries: list[Query], find: Callable[[Snapshot, bytes], _Found], candidates: int
    ) -> tuple[list[_Found], Answer]:
        found: list[_Found] = []
        for query in queries:
            for city in query.cities:
                # A city after the first may be gone. No other is left out, lest a look-alike be named instead.
                with suppress(NotFoundError) if found else nullcontext(), self._snapshot(city) as snapshot:
                    found.append(find(snapshot, query.signature))
        return found, winner_of([each.answer for each in found], candidates=candidates)

    @contextmanager
    def _snapshot(self, city: str) -> Iterator[Snapshot]:
        try:
            yield self._stores.snapshots.get(city)
        except DamageError as error:
            raise DamageError(f"{city} cannot be searched: {error}; {self._on_damage(city)}") from error

    def _sign(self, cities: list[str], photo: Photo, budget: int, vector_by: Callable[[Model], Floats]) -> Query:
        with self._snapshot(cities[0]) as snapshot:
            model = self._stores.model(snapshot.city.served_model_id)
        described = describe_query(photo, snapshot.vocabulary, budget=budget)
        signed = partial(compress, word_list=snapshot.word_list, budget=budget)

        def with_code(model: Model) -> bytes:
            return signed(replace(described, vector=vector_by(model), model_tag=model.tag))

        if model and not snapshot.index.scheme.verified:  # its order of photos is poor without the code
            return Query(cities, with_code(model), photo)
        return Query(cities, signed(described), photo, partial(with_code, model) if model else None)


def _winner(found: list[_Found], answer: Answer) -> _Found:
    return next(each for each in found if each.answer.city == answer.city)


def _is_sure(answer: Answer, found: list[_Found]) -> bool:
    """Also without the exact position, which may be wrong."""
    rough = _winner(found, answer).ranked
    return answer.match is not None and min(answer.match.confidence, rough[0].confidence) >= PhotoSearchOptions.sure


def _find(snapshot: Snapshot, data: bytes, taken: Taken, top: int, candidates: int, languages: Sequence[str]) -> _Found:
    answer, ranked, near = snapshot.searchable.answer(decode(data), taken, top, candidates, languages)
    return _Found(snapshot, data, replace(answer, bytes=len(data)), ranked, near)
