"""A first look at every file, to learn which of them, and of the city's photos, show the same picture."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sightmark.errors import InputError, OutOfMemoryError
from sightmark.geo import Position
from sightmark.photos import read_file
from sightmark_server.cores import ahead
from sightmark_server.importing.folders.scan import Skipped, Source
from sightmark_server.importing.workers.local import Glance, LocalWorkers, Pending
from sightmark_server.records import KnownPhoto
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.fingerprints import FingerprintIndex


@dataclass(frozen=True)
class Seen:
    source: Source
    digest: str
    fingerprint: bytes
    position: Position | None  # the file's own; None also if the stored photo's is to stand
    size: int


def survey(sources: Iterable[Source], known: Sequence[KnownPhoto], pool: LocalWorkers) -> Iterator[Seen | Skipped]:
    """In order. A file whose bytes the city knows is not decoded."""
    by_digest = {photo.digest: photo for photo in known if photo.fingerprint}

    def start(source: Source) -> Callable[[], Seen | Skipped]:
        try:
            data = read_file(source.path)
        except (InputError, OutOfMemoryError) as error:
            return partial(Skipped, source.name, str(error))
        digest, size = digest_of(data), len(data)
        photo = by_digest.get(digest)
        # An earlier version stored photos without the position in their XMP.
        if photo and photo.fingerprint and (photo.position or b"GPSLatitude" not in data):
            return partial(Seen, source, digest, photo.fingerprint, None, size)
        return partial(_seen, source, digest, size, pool.glance(data))

    return (result() for result in ahead(map(start, sources), 3 * pool.count))


def _seen(source: Source, digest: str, size: int, pending: Pending[Glance]) -> Seen | Skipped:
    glance = pending()
    return Skipped(source.name, glance) if isinstance(glance, str) else Seen(source, digest, *glance, size)


class Pictures:
    """Gives all copies of a picture one number."""

    def __init__(self, known: Sequence[KnownPhoto], seen: Sequence[Seen]) -> None:
        self._fingerprints = {each.digest: each.fingerprint for each in known if each.fingerprint}
        self._fingerprints |= {each.digest: each.fingerprint for each in seen}
        digests, index = list(self._fingerprints), FingerprintIndex(list(self._fingerprints.values()))
        self._numbers: dict[str, int] = {}
        for number, digest in enumerate(digests):
            if digest not in self._numbers:
                for copy in index.copies_of(self._fingerprints[digest]):
                    self._numbers.setdefault(digests[copy], number)
        self._known: dict[int, list[KnownPhoto]] = defaultdict(list)
        for photo in known:
            self._numbers.setdefault(photo.digest, -len(self._numbers) - 1)  # known by its bytes alone
            self._known[self[photo]].append(photo)

    def __getitem__(self, photo: Seen | KnownPhoto) -> int:
        return self._numbers[photo.digest]

    def known_copies(self, seen: Seen) -> list[KnownPhoto]:
        return self._known.get(self[seen], [])

    def is_turned(self, seen: Seen, photo: KnownPhoto) -> bool:
        return any(FingerprintIndex([self._fingerprints[photo.digest]]).copies_of(seen.fingerprint).values())
