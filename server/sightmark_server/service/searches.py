"""From a signature, or an uploaded photo, to the finished answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from sightmark.answer import DEFAULT_TOP, Answer, Match, Reference, winner_of
from sightmark.arrays import Floats
from sightmark.errors import DamageError, InputError, NotFoundError
from sightmark.geo import Fix, Position
from sightmark.languages import choose_text
from sightmark.photos import Photo, refuse_panorama
from sightmark.positioning import candidates_to_weigh, is_in_reach, weighed
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.naming import Candidate
from sightmark.search.search import matched_keypoints, search
from sightmark.signature.coding import decode
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark.signing import sign
from sightmark_server.service.cities import Cities
from sightmark_server.store.catalogue.rows import find_city, find_photo
from sightmark_server.store.extent import AGREEMENT_KM
from sightmark_server.store.query_log import QueryLog
from sightmark_server.store.snapshots import Snapshot
from sightmark_server.store.stores import Stores

MAX_TOP = 1000
# Where a query was taken. A position counts only as rounded. A fix is then applied exactly too, as a client would.
Taken: TypeAlias = Position | Fix | None


class Query(NamedTuple):
    """A signature, and the cities to search with it. They share its vocabulary."""

    cities: Sequence[str]
    signature: bytes
    photo: Photo | None = None  # that was signed, if it is at hand


class Searched(NamedTuple):
    answer: Answer
    signature: bytes  # the one that it answers
    list_id: str  # of the first city, which a client signs for
    model_id: str | None  # likewise


class _Found(NamedTuple):
    snapshot: Snapshot
    signature: bytes
    answer: Answer
    confidences: dict[str, float]  # by landmark, before the exact position
    guess: Match | None  # the likeliest, likewise
    near: Position | None  # the rounded position, if it counts in this city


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
        """As a client would: for one city, or for each vocabulary among those that cover a position."""
        refuse_panorama(photo)
        if isinstance(where, str):
            groups = [[where]]
        else:
            groups = [[city.id for city in group] for group in Cities(self._stores).groups_at(where)]
        return [Query(group, self._sign(group[0], photo, budget), photo) for group in groups]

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
        found: list[_Found] = []
        for cities, data, _ in queries:
            for city in cities:
                # A city after the first may be gone. No other is left out, lest a look-alike be named instead.
                with suppress(NotFoundError) if found else nullcontext(), self._snapshot(city) as snapshot:
                    found.append(_find(snapshot, data, taken, top, candidates, languages))
        answer = winner_of([each.answer for each in found], candidates=candidates)
        if photo := queries[0].photo:
            answer = answer.with_regions(photo.unlevelled_box)
        snapshot, data, own, confidences, guess, near = next(each for each in found if each.answer.city == answer.city)
        logged = answer.match
        # Beside the signature, a confidence by the exact position would tell how far off the photo was taken.
        if logged and own.match and confidences:
            kept = logged.confidence / own.match.confidence  # less than all where another city has a rival
            logged = replace(logged, confidence=confidences[logged.landmark] * kept)
        query = self._log.record(snapshot.city, data, logged, guess=guess, near=near, keep=log, follows=follows)
        first = found[0].snapshot
        return Searched(replace(answer, query=query), data, first.word_list.id, first.city.served_model_id)

    def matched_keypoints(self, city: str, signature: bytes, photo: str) -> Floats:
        """(m, 4): x and y in the levelled query, then in the reference, as fractions of width and height."""
        with self._snapshot(city) as snapshot:
            with self._stores.catalogue.read() as sql:
                number = find_photo(sql, find_city(sql, city), photo).id
            return matched_keypoints(snapshot.index, decode(signature), number)

    @contextmanager
    def _snapshot(self, city: str) -> Iterator[Snapshot]:
        try:
            yield self._stores.snapshots.get(city)
        except DamageError as error:
            raise DamageError(f"{city} cannot be searched: {error}; {self._on_damage(city)}") from error

    def _sign(self, city: str, photo: Photo, budget: int) -> bytes:
        with self._snapshot(city) as snapshot:
            model = self._stores.model(snapshot.city.served_model_id)
            return sign(photo, snapshot.vocabulary, snapshot.word_list, budget=budget, model=model)


def _find(snapshot: Snapshot, data: bytes, taken: Taken, top: int, candidates: int, languages: Sequence[str]) -> _Found:
    position, city = taken.position if isinstance(taken, Fix) else taken, snapshot.city
    near = position.rounded() if position and is_in_reach(position, city.position, city.radius_km) else None
    fix = taken if near and isinstance(taken, Fix) else None
    answer = _answer(
        snapshot, data, near, top, candidates_to_weigh(candidates) if fix else max(1, candidates), languages
    )
    listed = [each for each in (answer.match, *answer.candidates) if each]
    guess = listed[0] if listed else None
    if fix is None:
        return _Found(snapshot, data, replace(answer, candidates=answer.candidates[:candidates]), {}, guess, near)
    confidences = {each.landmark: each.confidence for each in listed}
    return _Found(snapshot, data, weighed(answer, fix, candidates=candidates), confidences, guess, near)


def _answer(
    snapshot: Snapshot, data: bytes, near: Position | None, top: int, candidates: int, languages: Sequence[str]
) -> Answer:
    """One city's. It has no query id until it is logged."""
    result = search(snapshot.index, decode(data), top=top, near=near)
    match = _match(snapshot, result.match, near, languages) if result.match else None
    rivals = [each for each in result.candidates if each != result.match][:candidates]
    others = tuple(_match(snapshot, each, near, languages) for each in rivals)
    references = tuple(
        Reference(
            str(hit.photo_id),
            None if hit.landmark_id == BACKGROUND else snapshot.labels[hit.landmark_id].id,
            float(hit.score),
        )
        for hit in result.references
    )
    threshold = float(result.threshold) if near else None
    return Answer(snapshot.city.id, "", len(data), match, references, others, threshold)


def _match(snapshot: Snapshot, candidate: Candidate, near: Position | None, languages: Sequence[str]) -> Match:
    label = snapshot.labels[candidate.landmark_id]
    confidence, photo = float(candidate.confidence), str(candidate.photo_id)
    name, language = choose_text(languages, label.name, snapshot.city.language, label.names)
    match = Match(
        label.id,
        name,
        confidence,
        photo,
        label.position,
        candidate.region,
        name_language=language,
        default_name=None if name == label.name else label.name,
    )
    if near is None:
        return match
    # From farther off, it may be a print that was photographed at home, and where that is is nobody's business.
    viewpoint = candidate.viewpoint
    shown = viewpoint and label.position and viewpoint.km_to(label.position) <= AGREEMENT_KM
    return replace(match, log_odds=float(candidate.log_odds), viewpoint=viewpoint if shown else None)
