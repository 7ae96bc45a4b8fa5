"""Reading a heap of photos once, into a temporary index. Copies of one picture are indexed as one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice
from pathlib import Path

from sightmark.errors import InputError, OutOfMemoryError
from sightmark.features.vocabulary import default_vocabulary
from sightmark.geo import Position
from sightmark.photos import read_file, read_photo
from sightmark.photos.writing import jpeg_of
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto
from sightmark_server.cores import ahead
from sightmark_server.importing.folders.scan import Skipped, Source
from sightmark_server.importing.workers.local import Pending, Workers
from sightmark_server.index.segment import LeanOptions, StoredSegment, write_as_given
from sightmark_server.store.extraction import Extracted
from sightmark_server.store.fingerprints import FingerprintIndex, fingerprint_of

PRINT_SIDE = 200  # of a photo on the contact sheet
_SEGMENT_PHOTOS = 16_384  # each comparison pays for every segment, and writing one holds its postings in memory


@dataclass(frozen=True)
class Shot:
    """A file that holds a usable photo."""

    source: Source
    position: Position | None
    jpeg: bytes  # for the contact sheet
    fingerprint: bytes


class Heap:
    def __init__(
        self, sources: Sequence[Source], workers: Workers, scratch: Path, advance: Callable[[int], None]
    ) -> None:
        """The index is written to `scratch`, and can be used until that is removed."""
        self.shots: list[Shot] = []  # a shot's number is its photo's id in the index
        self.unusable: dict[Source, Skipped] = {}
        self._model_id: str | None = None
        self._segments = []
        photos = self._read(sources, workers, advance)
        for number in count():
            if (first := next(photos, None)) is None:
                break
            path, share = scratch / f"{number}.segment", chain([first], islice(photos, _SEGMENT_PHOTOS - 1))
            write_as_given(path, share, default_vocabulary(), self._model_id, LeanOptions.postings)
            self._segments.append(StoredSegment(path))
        self.copies = _copies_among(self.shots)

    def index(self) -> CityIndex:
        """Without later copies, which would crowd out a photo's true neighbours, and make a group of any stray."""
        later = [number for copies in self.copies.values() for number in copies[1:]]
        return CityIndex(default_vocabulary(), [(each, later) for each in self._segments], model_id=self._model_id)

    def close(self) -> None:
        """Let go of the index's files, which Windows cannot remove before."""
        self._segments.clear()

    def _read(
        self, sources: Sequence[Source], workers: Workers, advance: Callable[[int], None]
    ) -> Iterator[IndexedPhoto]:
        def start(source: Source) -> tuple[Source, Pending[Extracted]]:
            try:
                return source, workers.submit(read_file(source.path))
            except (InputError, OutOfMemoryError) as error:
                return source, partial(str, error)

        for source, extraction in ahead(map(start, sources), 3 * workers.count):
            extracted = extraction()
            advance(1)
            if isinstance(extracted, str):
                self.unusable[source] = Skipped(source.name, extracted)
                continue
            small, self._model_id = read_photo(extracted.thumbnail), extracted.model_id
            position = source.position or extracted.position
            self.shots.append(Shot(source, position, jpeg_of(small, PRINT_SIDE), fingerprint_of(small)))
            yield IndexedPhoto(len(self.shots) - 1, BACKGROUND, extracted.entry)


def _copies_among(shots: Sequence[Shot]) -> dict[int, list[int]]:
    """For the first shot of each picture: its number, and then those of its copies."""
    known, copies, taken = FingerprintIndex([shot.fingerprint for shot in shots]), {}, set[int]()
    for number, shot in enumerate(shots):
        if number not in taken:
            # A turned copy stays by itself, as the first may be the one that lies on its side.
            upright = {other for other, turned in known.copies_of(shot.fingerprint).items() if not turned}
            copies[number] = sorted(upright - taken)
            taken |= upright
    return copies
