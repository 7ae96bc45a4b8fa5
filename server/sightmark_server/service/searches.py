"""From a signature, or an uploaded photo, to the finished answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sightmark.arrays import Floats
from sightmark.errors import DamageError, InputError
from sightmark.photos import Photo
from sightmark.signature import decode
from sightmark.signature_limits import DEFAULT_BYTES
from sightmark.signing import sign
from sightmark_server.index.segment import BACKGROUND
from sightmark_server.ranking.search import Candidate, matched_keypoints, search
from sightmark_server.service.query_log import QueryLog
from sightmark_server.service.records import Answer, Match, Reference
from sightmark_server.service.rows import find_city, find_photo
from sightmark_server.service.snapshots import Snapshot
from sightmark_server.service.stores import Stores

MAX_TOP = 1000


class Searches:
    def __init__(self, stores: Stores, log: QueryLog, on_damage: Callable[[str], str]) -> None:
        """`on_damage` is told the city, and returns what will happen next, in words."""
        self._stores = stores
        self._log = log
        self._on_damage = on_damage

    def by_signature(self, city: str, data: bytes, *, top: int = 5, candidates: int = 0) -> Answer:
        with self._snapshot(city) as snapshot:
            return self._answer(snapshot, data, top, candidates, log=True)

    def by_photo(
        self,
        city: str,
        photo: Photo,
        *,
        budget: int = DEFAULT_BYTES,
        top: int = 5,
        candidates: int = 0,
        log: bool = True,
    ) -> Answer:
        """Sign the photo as a client would, and search for that."""
        with self._snapshot(city) as snapshot:
            model = self._stores.model(snapshot.city.served_model_id)
            data = sign(photo, snapshot.vocabulary, snapshot.word_list, budget=budget, model=model)
            return self._answer(snapshot, data, top, candidates, log=log)

    def matched_keypoints(self, city: str, signature: bytes, photo: str) -> Floats:
        """(m, 4): x and y in the query, then in the reference, as fractions of width and height."""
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

    def _answer(self, snapshot: Snapshot, data: bytes, top: int, candidates: int, *, log: bool) -> Answer:
        if not (0 <= top <= MAX_TOP and 0 <= candidates <= MAX_TOP):
            raise InputError(f"an answer lists between 0 and {MAX_TOP} references, and as many candidates")
        result = search(snapshot.index, decode(data), top=top)
        match = _match(snapshot, result.match) if result.match else None
        named = result.match.landmark_id if result.match else BACKGROUND
        others = [_match(snapshot, c) for c in result.candidates[: candidates + 1] if c.landmark_id != named]
        references = [
            Reference(
                str(hit.photo_id),
                None if hit.landmark_id == BACKGROUND else snapshot.labels[hit.landmark_id].id,
                float(hit.score),
            )
            for hit in result.references
        ]
        query = self._log.record(snapshot.city, data, match, keep=log)
        return Answer(snapshot.city.id, query, data, snapshot.word_list.id, match, references, others[:candidates])


def _match(snapshot: Snapshot, candidate: Candidate) -> Match:
    label = snapshot.labels[candidate.landmark_id]
    confidence, photo = float(candidate.confidence), str(candidate.photo_id)
    return Match(label.id, label.name, confidence, photo, label.position, candidate.region)
