"""Reads an operator's folders into samples, leaving out what would make the figures false."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from sightmark.errors import InputError, TooLargeError
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark.photos import Photo
from sightmark.search.index.entry import Entry, describe_reference
from sightmark.signing import Query, describe_query
from sightmark_server.evaluation.samples import Sample, describe_files
from sightmark_server.importing.folders.scan import Scan, Skipped
from sightmark_server.importing.matching.landmarks import without_repeats
from sightmark_server.progress import counter
from sightmark_server.records import Progress

T = TypeVar("T")

MAX_PHOTOS = 20_000  # in all folders together; each is held in memory, described


class Reader:
    """Reading counts as the first half of `progress`. For the second, call `advance` until it adds up to `photos`."""

    def __init__(
        self, scans: Mapping[Path, Scan], vocabulary: Vocabulary, model: Model | None, progress: Progress | None
    ) -> None:
        self.photos = sum(len(scan.files) for scan in scans.values())
        if self.photos > MAX_PHOTOS:
            raise TooLargeError(f"evaluation takes at most {MAX_PHOTOS:,} photos, not {self.photos:,}: try a part")
        self.advance = counter(progress, 2 * self.photos)
        self.skipped: list[Skipped] = []
        self._scans, self._vocabulary, self._model = scans, vocabulary, model
        self._first_seen: dict[str, str] = {}

    def read(self, folder: Path | None, describe: Callable[[Photo], T]) -> list[Sample[T]]:
        """A copy of a photo that was read before, from any folder, is skipped: it would only find itself."""
        if folder is None:
            return []
        scan = without_repeats(self._scans[folder])
        self.advance(len(self._scans[folder].files) - len(scan.files))
        samples, skipped = [], list(scan.skipped)
        for sample in describe_files(scan.files, describe):
            if isinstance(sample, Skipped):
                skipped.append(sample)
            elif original := self._first_seen.get(sample.digest):
                skipped.append(Skipped(sample.name, f"a copy of {original}"))
            else:
                self._first_seen[sample.digest] = str(folder / sample.name)
                samples.append(sample)
            self.advance(1)
        if not samples:
            example = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
            raise InputError(f"{folder} holds no photo that can be used{example}")
        self.skipped += (Skipped(str(folder / name), reason) for name, reason in sorted(skipped))
        return samples

    def as_query(self, photo: Photo) -> Query:
        return describe_query(photo, self._vocabulary, self._model)

    def as_reference(self, photo: Photo) -> Entry:
        entry = describe_reference(photo, self._vocabulary)
        return entry.with_code(self._model.describe(photo)) if self._model else entry

    def as_both(self, photo: Photo) -> tuple[Entry, Query]:
        query = self.as_query(photo)
        return describe_reference(photo, self._vocabulary).with_code(query.vector), query
