"""Photos, each described once for all cities and budgets, without those that would make the figures false."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sightmark.errors import InputError, OutOfMemoryError
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark.geo import Fix
from sightmark.photos import read_file, read_photo, refuse_panorama
from sightmark.signing import Query, describe_query
from sightmark_server.cores import on_all_cores
from sightmark_server.importing.folders.scan import Scan, Skipped, Source
from sightmark_server.importing.matching.landmarks import without_repeats
from sightmark_server.store.extraction import Extracted, digest_of, extract_reference


class Sample(NamedTuple):
    landmark: str | None  # None for background photos and strangers
    digest: str
    reference: Extracted | None  # if it is to be indexed
    query: Query | None  # if it is to be asked about
    fix: Fix | None = None  # where it was taken, if that is to be used


class Reader:
    def __init__(self, model: Model | None, advance: Callable[[int], None], *, use_position: bool) -> None:
        self.skipped: list[Skipped] = []
        self._model, self._advance, self._use_position = model, advance, use_position
        self._first_seen: dict[str, Path] = {}

    def read(self, folder: Path, scan: Scan, *, indexed: bool, asked: bool) -> list[Sample]:
        """A copy of a photo that was read before, from any folder, is skipped: it would only find itself."""

        def describe(source: Source) -> Sample | str:
            try:
                data = read_file(source.path)
                photo = refuse_panorama(read_photo(data)) if asked else None
                query = describe_query(photo, vocabulary, self._model) if photo else None
                reference = extract_reference(data, vocabulary, None if query else self._model) if indexed else None
            except (InputError, OutOfMemoryError) as error:
                return str(error)
            if reference and query and self._model:  # the model runs once for both
                reference = replace(reference, entry=reference.entry.with_code(query.vector), model_id=self._model.id)
            if reference and source.position:
                reference = replace(reference, position=source.position)
            fix = Fix(source.position) if source.position else photo.fix if photo else None
            return Sample(source.landmark, digest_of(data), reference, query, fix if self._use_position else None)

        kept, vocabulary = without_repeats(scan), default_vocabulary()
        self._advance(len(scan.files) - len(kept.files))
        samples, skipped = [], list(kept.skipped)
        for source, sample in zip(kept.files, on_all_cores(describe, kept.files), strict=True):
            if isinstance(sample, str):
                skipped.append(Skipped(source.name, sample))
            elif (original := self._first_seen.setdefault(sample.digest, source.path)) is not source.path:
                skipped.append(Skipped(source.name, f"a copy of {original}"))
            else:
                samples.append(sample)
            self._advance(1)
        if not samples:
            example = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
            raise InputError(f"{folder} holds no photo that can be used{example}")
        self.skipped += (Skipped(str(folder / name), reason) for name, reason in sorted(skipped))
        return samples
