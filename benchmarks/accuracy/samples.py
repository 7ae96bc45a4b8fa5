"""Photos, each read and described once, however many indexes and budgets it is then used for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from sightmark.errors import InputError
from sightmark.photos import Photo, read_file, read_photo
from sightmark_server.cores import on_all_cores
from sightmark_server.importing.folders.scan import Skipped, Source
from sightmark_server.store.extraction import digest_of

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Sample(Generic[T]):
    name: str
    landmark: str | None  # None for background photos and strangers
    digest: str
    description: T

    def described_as(self, description: U) -> "Sample[U]":
        return Sample(self.name, self.landmark, self.digest, description)


def describe_files(sources: list[Source], describe: Callable[[Photo], T]) -> Iterator[Sample[T] | Skipped]:
    """In order, on all cores. A photo that cannot be used never stops the rest."""

    def work(source: Source) -> Sample[T] | Skipped:
        try:
            data = read_file(source.path)
            return Sample(source.name, source.landmark, digest_of(data), describe(read_photo(data)))
        except InputError as error:
            return Skipped(source.name, str(error))

    return on_all_cores(work, sources)
