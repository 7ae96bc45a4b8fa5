"""What the parts of one run share. Each thing is made when a part first asks for it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from benchmarks.accuracy.cache import Cache
from benchmarks.accuracy.photo_sets import Describer, PhotoSets
from benchmarks.accuracy.product import describers
from benchmarks.accuracy.samples import Sample
from benchmarks.speed.meters import milliseconds, spaced
from benchmarks.speed.synthetic import Synthesiser
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark.search.index.entry import Entry
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark.signature.word_list import WordList
from sightmark.signing import Query, compress
from sightmark_server.demo.server_process import COMMAND, ServerProcess, running_server
from sightmark_server.model.install import prepared_model
from sightmark_server.service.service import Service
from sightmark_server.settings import PREFIX, Settings

T = TypeVar("T")

CITY = "city"  # holds the references of all the real cities
PEER_QUERIES = 36


def leave_own_settings() -> None:
    """They may lead to a real server's database."""
    for name in [name for name in os.environ if name.startswith(PREFIX)]:
        del os.environ[name]


@dataclass(frozen=True)
class Home:
    """A data folder and a client's cache, with default settings but for the rate limit."""

    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        own = {"DATA": self.folder / "data", "CACHE": self.folder / "cache", "RATE_LIMIT": 0}
        return os.environ | {PREFIX + name: str(value) for name, value in own.items()}

    def run(self, *words: object) -> None:
        subprocess.run([*COMMAND, *map(str, words)], env=self.environment, stdout=subprocess.DEVNULL, check=True)

    def service(self) -> Service:
        return Service(Settings(data=self.folder / "data"))

    @contextmanager
    def serving(self) -> Iterator[ServerProcess]:
        with running_server(self.environment, self.folder / "server.log") as server:
            yield server


@dataclass(frozen=True)
class Bench:
    root: Path  # of the photos
    cache: Path
    scratch: Path
    sizes: list[int]  # of the synthetic cities
    keep: bool  # their segments, for another run
    heap: int = 200  # drawn photos to sort

    def files(self, pattern: str) -> list[Path]:
        return sorted(self.root.glob(f"{pattern}/*.jpg"))

    @property
    def reference_files(self) -> list[Path]:
        return self.files("cities/*/reference/*")

    @property
    def query_files(self) -> list[Path]:
        return self.files("cities/*/log/*")

    @property
    def home(self) -> Home:
        """With CITY imported."""
        return self.imported[0]

    @cached_property
    def imported(self) -> tuple[Home, float]:
        """And the milliseconds that the command took."""
        return self._import_into(Home(self.scratch / "imported"))

    @cached_property
    def imported_with_model(self) -> tuple[Home, float]:
        (home := Home(self.scratch / "with-model")).run("model", "install")
        return self._import_into(home)

    def _import_into(self, home: Home) -> tuple[Home, float]:
        if not (source := self.scratch / "references").exists():
            for folder in self.root.glob("cities/*/reference/*"):
                shutil.copytree(folder, source / folder.name).chmod(0o700)
        return home, milliseconds(home.run, "import", source, "--city", CITY)

    @cached_property
    def signatures(self) -> list[bytes]:
        """Of the query photos, for CITY."""
        with self.home.service() as service:
            word_list = WordList.from_bytes(service.cities.word_list(CITY).data)
        return [compress(each.description, word_list, DEFAULT_BYTES) for each in self.in_cities("log", self.as_query)]

    @cached_property
    def colmap_ms(self) -> tuple[float, float]:
        """For one query of the references: unverified, and verified."""
        from benchmarks.speed import colmap

        queries = spaced(self.query_files, PEER_QUERIES)
        return colmap.query_ms(Cache(self.cache), self.files("world/vocabulary"), self.reference_files, queries)

    @cached_property
    def photos(self) -> PhotoSets:
        """Half of the distractors are background, and the others strangers."""
        return PhotoSets(self.root, Cache(self.cache), tuning=True)

    @property
    def as_reference(self) -> Describer[Entry]:
        return describers("default", default_vocabulary())[0]

    @property
    def as_query(self) -> Describer[Query]:
        return describers("default", default_vocabulary())[1]

    def in_cities(self, part: str, describer: Describer[T]) -> list[Sample[T]]:
        """The `reference` or `log` photos of all cities."""
        folders = (str(folder.relative_to(self.root)) for folder in sorted(self.root.glob(f"cities/*/{part}")))
        return [sample for folder in folders for sample in self.photos.described(folder, describer)]

    def elsewhere(self, describer: Describer[T]) -> list[T]:
        """The photos that synthetic ones are drawn from. None shows a landmark of the cities, or is a stranger."""
        samples = self.photos.described("world/vocabulary", describer) + self.photos.background(describer)
        return [sample.description for sample in samples]

    @cached_property
    def synthesiser(self) -> Synthesiser:
        return Synthesiser(self.elsewhere(self.as_reference), default_vocabulary())

    @cached_property
    def model(self) -> Model:
        return Model.load(self.model_file)

    @property
    def model_file(self) -> Path:
        if not (path := self.cache / "model.onnx").exists():
            with prepared_model() as prepared:
                shutil.copy(prepared, path)
        return path
