"""Count the queries that the web guide names in a real Chromium, beside the app's way, and write docs/guide.md's table.

python -m benchmarks.guide                              the first and the hard cities
python -m benchmarks.guide --model                      the same with the learned model
python -m benchmarks.guide --tuning --cities toulon     only prints

Both ask one server, whose cities hold their references and are boosted with their logs. Neither gives a position.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from benchmarks.browser import PHONE, PROGRAM, block_pictures, chromium, photograph
from benchmarks.speed.bench import Home, leave_own_settings
from benchmarks.speed.report import fill, table
from sightmark.errors import PhotoError
from sightmark_client import Client
from sightmark_server import Sightmark

PAGE = Path(__file__).parents[1] / "docs/guide.md"
SETS = {"first cities": "cities", "hard cities": "hard/cities"}
COLUMNS = ("queries", "guide: right", "app: right", "guide: wrong", "app: wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=Path, default=Path("../shared/photos"), help="holds cities/ and hard/cities/")
    parser.add_argument("--model", action="store_true", help="install the learned model first")
    parser.add_argument("--cities", nargs="+", help="only these")
    parser.add_argument("--tuning", action="store_true", help="ask with log/, and leave test/ unseen")
    options = parser.parse_args()
    queries = {
        folder: name
        for name, root in SETS.items()
        for folder in sorted(options.photos.glob(f"{root}/*/{'log' if options.tuning else 'test'}"))
        if not options.cities or folder.parent.name in options.cities
    }
    if not queries:
        parser.error(f"{options.photos} has no photos to ask about")
    if not PROGRAM:
        parser.error("it needs Chromium on the PATH")

    leave_own_settings()
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with TemporaryDirectory() as scratch:
        _build(home := Home(Path(scratch)), list(queries), model=options.model)
        for folder, counts in _ask(home, list(queries)):
            print(folder.parent.name, dict(counts), file=sys.stderr)
            totals[queries[folder]] += counts
    heading = "with the model" if options.model else "SIFT alone"
    figures = table((heading, *COLUMNS), ([name, *(counts[c] for c in COLUMNS)] for name, counts in totals.items()))
    print(figures)
    if not (options.tuning or options.cities):
        fill(PAGE, {"model" if options.model else "sift": figures})


def _build(home: Home, folders: list[Path], *, model: bool) -> None:
    with Sightmark(home.folder / "data") as library:
        if model:
            library.install_model()
        for folder in folders:
            city, log = folder.parent, folder.with_name("log")
            print(f"importing {city.name}", file=sys.stderr)
            library.import_folder(city / "reference", city.name)
            if log != folder and log.is_dir():
                library.boost(city.name, log=log)


def _ask(home: Home, folders: list[Path]) -> Iterator[tuple[Path, Counter[str]]]:
    with home.serving() as server, Client(server.url, cache=home.folder / "cache") as client, chromium() as browser:
        block_pictures(page := browser.new_page(**PHONE, reduced_motion="reduce"))
        for folder in folders:
            city, files = folder.parent.name, sorted(folder.glob("*/*.jpg"))
            page.goto(f"{server.url}/guide/{city}")
            ways: dict[str, Callable[[Path], str | None]]
            ways = {"guide": partial(_by_guide, page), "app": partial(_by_app, client, city)}
            counts = Counter(queries=len(files))
            for way, ask in ways.items():
                names = ((ask(file), file.parent.name) for file in files)
                counts.update(f"{way}: {'right' if name == truth else 'wrong'}" for name, truth in names if name)
            yield folder, counts


def _by_guide(page: Page, file: Path) -> str | None:
    reply = photograph(page, file)
    if reply.status not in (200, 422):  # the latter is a photo that cannot be used, and so gets no name
        raise RuntimeError(reply.text())
    name: str | None = (reply.json().get("match") or {}).get("landmark")
    return name


def _by_app(client: Client, city: str, file: Path) -> str | None:
    with suppress(PhotoError):
        match = client.search(file, city=city, use_position=False).match
        return match and match.landmark
    return None


if __name__ == "__main__":
    main()
