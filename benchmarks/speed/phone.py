"""Signing and offline search with the phone's packages. As on Android, numpy is built with no BLAS."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import sightmark
from benchmarks.accuracy.photo_sets import Describer
from benchmarks.speed.bench import CITY, Bench
from benchmarks.speed.meters import spaced
from benchmarks.speed.report import Findings, slower
from benchmarks.speed.scale import index_of, large_cities
from sightmark.arrays import Floats
from sightmark.packs.pack import PackedCity, PackedLandmark, write_pack
from sightmark.packs.references import pack_references
from sightmark.search.index.city import CityIndex

LARGEST_PACK = 5000
_PACKAGES = Path(__file__).parents[2] / ".ci/phone.txt"
_NUMPY_OPTIONS = "allow-noblas=true", "blas=none", "lapack=none", "cpu-dispatch=none"  # vectors of 128 bits, as ARM's


def measure(bench: Bench) -> Findings:
    cities, _ = large_cities(bench)
    sizes = [len(cities.references), LARGEST_PACK]
    packs = [_packed(index_of(paths, bench.model.id, None), bench.scratch) for paths in cities.segments(sizes)]
    codes = bench.in_cities("log", Describer("model", bench.model.describe))
    photos = spaced([(file, each.description) for file, each in zip(bench.query_files, codes, strict=True)], 60)
    with _timing(sys.executable, []) as on_desktop, _timing(_phone_python(bench.cache), packs) as on_phone:
        _, *times = (on_desktop(*photo) + on_phone(*photo) for photo in (photos[0], *photos))
    desktop, signing, *searches = np.mean(times, axis=0).tolist()
    offline = (
        slower(f"offline search of {size:,} photos with them", ms, "signing", signing)
        for size, ms in zip(sizes, searches, strict=True)
    )
    return Findings([slower("signing with the phone's packages", signing, "the desktop's", desktop), *offline])


def _packed(index: CityIndex, folder: Path) -> Path:
    city = PackedCity(CITY, CITY, None, 1, None, index.vocabulary.id, index.model_id, None)
    landmarks = [PackedLandmark(key, str(key), str(key)) for key in np.unique(index.labels).tolist()]
    references = pack_references(index, index.labelled, index.viewpoints)
    (path := folder / f"{index.photo_count}.pack").write_bytes(write_pack(city, landmarks, {}, references))
    return path


def _phone_python(cache: Path) -> Path:
    """Building numpy takes some minutes, once. These versions have wheels only up to Python 3.13."""
    python, uv = cache / "phone/bin/python", ["uv", "--quiet", "--no-config"]
    subprocess.run([*uv, "venv", "--allow-existing", "--no-project", "--python", "3.13", cache / "phone"], check=True)
    install = ["pip", "install", "--python", python, "--no-deps", "--no-binary", "numpy", "-r", _PACKAGES]
    subprocess.run([*uv, *install, *(f"-Csetup-args=-D{each}" for each in _NUMPY_OPTIONS)], check=True)
    return python


@contextmanager
def _timing(python: str | Path, packs: list[Path]) -> Iterator[Callable[[Path, Floats], list[float]]]:
    environment = os.environ | {"PYTHONPATH": str(Path(sightmark.__file__).parents[1]), "OPENCV_IPP": "disabled"}
    command = [python, "-P", Path(__file__).with_name("on_phone.py"), *packs]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment if packs else None, text=True, **pipes) as process:

        def timed(file: Path, code: Floats) -> list[float]:
            print(json.dumps([str(file), code.tolist()]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield timed
