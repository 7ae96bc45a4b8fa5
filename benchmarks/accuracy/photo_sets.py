"""The benchmark's photos, described on demand. docs/accuracy.md says what the folder holds."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from benchmarks.accuracy.cache import Cache
from benchmarks.accuracy.samples import Sample, describe_files
from sightmark.features.sift import extract
from sightmark.photos import Photo, open_photo
from sightmark_server.importing.folders.scan import Source, scan_flat, scan_landmarks

T = TypeVar("T")


class Describer(NamedTuple, Generic[T]):
    name: str
    describe: Callable[[Photo], T]


@dataclass(frozen=True)
class PhotoSets:
    root: Path
    cache: Cache
    only: Sequence[str] = ()  # these cities; all if empty
    tuning: bool = False  # ask with log/ and half of the distractors, and keep test/ and unknown/ unseen
    folder: str = "cities"  # that holds them

    @property
    def cities(self) -> list[str]:
        names = sorted(folder.parent.name for folder in self.root.glob(f"{self.folder}/*/{self._asked}"))
        return [name for name in names if not self.only or name in self.only]

    @property
    def hard(self) -> "PhotoSets":
        return replace(self, folder="hard/cities")

    def references(self, city: str, describer: Describer[T]) -> list[Sample[T]]:
        return self.described(f"{self.folder}/{city}/reference", describer)

    def queries(self, city: str, describer: Describer[T]) -> list[Sample[T]]:
        return self.described(f"{self.folder}/{city}/{self._asked}", describer)

    def log(self, city: str, describer: Describer[T]) -> list[Sample[T]]:
        folder = f"{self.folder}/{city}/log"
        return self.described(folder, describer) if (self.root / folder).is_dir() and not self.tuning else []

    def background(self, describer: Describer[T]) -> list[Sample[T]]:
        distractors = self.described("world/distractors", describer)
        return distractors[1::2] if self.tuning else distractors

    def strangers(self, describer: Describer[T]) -> list[Sample[T]]:
        if self.tuning:
            return self.described("world/distractors", describer)[::2]
        return self.described("world/unknown", describer)

    def described(self, folder: str, describer: Describer[T]) -> list[Sample[T]]:
        """Described anew if the first photo comes out differently, as after a change of vocabulary or code."""
        sources = self._sources(folder)

        def describe_all() -> list[Sample[T]]:
            results = list(describe_files(sources, describer.describe))
            for skipped in (each for each in results if not isinstance(each, Sample)):
                print(f"skipped {folder}/{skipped.name}: {skipped.reason}", file=sys.stderr)
            return [each for each in results if isinstance(each, Sample)]

        made_from = Sample, _listing(sources), describer.describe(open_photo(sources[0].path))
        return self.cache.get(f"{describer.name}/{folder}", made_from, describe_all)

    def trained(self, name: str, folder: str, train: Callable[..., T], **options: object) -> T:
        """`train(photos, **options)`. It is repeated when the features change, but not when `train` does."""
        sources = self._sources(folder)

        def photos() -> Iterator[Photo]:
            return (open_photo(source.path) for source in sources)

        made_from = _listing(sources), extract(next(photos())), options
        return self.cache.get(f"{name}/trained", made_from, lambda: train(photos(), **options))

    @property
    def _asked(self) -> str:
        return "log" if self.tuning else "test"

    def _sources(self, folder: str) -> list[Source]:
        return (scan_flat if folder.startswith("world/") else scan_landmarks)(self.root / folder).files


def _listing(sources: list[Source]) -> list[tuple[str, int]]:
    return [(source.name, source.path.stat().st_size) for source in sources]
