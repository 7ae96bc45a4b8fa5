"""The app's start and screens in a real window, with a real city's pack and with one ten times its size."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.speed import in_app
from benchmarks.speed.bench import CITY, Bench, Home
from benchmarks.speed.growth import REAL, TIMES, grow_city
from benchmarks.speed.report import Findings, table
from sightmark.photos import open_photo
from sightmark_client import Client, Pairing
from sightmark_client.app.devices.device import Source
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_server import Sightmark

SIGHTINGS, CITIES, FILES = 50, 4, 50  # in the history, on the server and in the folder, beside the real city
_RUNS = 5


def measure(bench: Bench) -> Findings:
    real, large = (_timings(bench, times) for times in (1, TIMES))
    rows = [
        (screen, *(f"{each:,.0f}" if each else "" for each in (real[screen][0], *large[screen]))) for screen in real
    ]
    return Findings([], table(("screen", "real, ms", f"{TIMES} times, ms", "its longest frame, ms"), rows))


def _timings(bench: Bench, times: int) -> dict[str, list[float]]:
    home = Home(bench.scratch / "app")
    with Sightmark(home.folder / "data") as guide:
        grow_city(bench, guide, times)
        for number in range(1, times * CITIES):
            guide.add_city(f"city-{number}")
    with home.serving() as server:
        photo = stock_phone(home.folder / "phone", server.url, bench.files(f"{REAL}/log/*"), times)
        _, *runs = (walk(home.folder / "phone", photo) for _ in range(1 + _RUNS))  # the first compiles bytecode
    shutil.rmtree(home.folder)
    return {screen: list(map(median, zip(*(run[screen] for run in runs), strict=True))) for screen in runs[0]}


def stock_phone(folder: Path, server: str, files: list[Path], times: int) -> Path:
    """With the city's pack, a history and a folder of photos. Returns one of those, which the pack names."""
    Preferences(folder / "preferences", Pairing(server), city=CITY).save()
    journal = Journal(folder / "sightings")
    with Client(server, cache=folder / "cache") as client:
        client.download(CITY)
        answers = [(file, client.search(file, offline=True, top=1, candidates=3)) for file in files[:SIGHTINGS]]
    for number, (file, answer) in enumerate((answers * times * SIGHTINGS)[: times * SIGHTINGS]):
        journal.store_photo(str(number), open_photo(file))
        facts = number, Source.CAMERA, file.stat().st_size, None, CITY, CITY, Status.ANSWERED
        journal.put(Sighting(str(number), *facts, server=server, answer=answer))
    (pictures := folder / "pictures").mkdir()
    for number in range(times * FILES):
        shutil.copyfile(files[number % len(files)], pictures / f"{number}.jpg")
    return pictures / f"{next(number for number, (_, answer) in enumerate(answers) if answer.match)}.jpg"


def walk(folder: Path, photo: Path) -> dict[str, list[float]]:
    command = sys.executable, "-m", in_app.__name__, str(time.monotonic()), photo
    own = {"SDL_VIDEODRIVER": "offscreen", "SIGHTMARK_APP_HOME": str(folder), "SIGHTMARK_CACHE": str(folder / "cache")}
    lines = subprocess.check_output(command, env=os.environ | own).splitlines()
    return {screen: figures for screen, *figures in map(json.loads, lines)}
