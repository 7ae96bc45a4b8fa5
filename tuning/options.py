"""The command line that the tuning scripts share."""

import argparse
from pathlib import Path

from benchmarks.accuracy.cache import Cache
from benchmarks.accuracy.photo_sets import PhotoSets
from sightmark_server.index.compiler import compile_kernels


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--photos", type=Path, default=Path("../shared/photos"), help="see docs/accuracy.md")
    parser.add_argument("--cache", type=Path, default=Path("build/accuracy"), help="keeps described photos")
    return parser


def photos_of(options: argparse.Namespace) -> PhotoSets:
    compile_kernels()
    return PhotoSets(options.photos, Cache(options.cache), tuning=True)


def labelled_folders(photos: PhotoSets) -> dict[str, list[str]]:
    """For each city, the folders that may be tuned on."""
    cities = sorted(folder.parent.name for folder in photos.root.glob("cities/*/reference"))
    folders = {city: [f"cities/{city}/{part}" for part in ("reference", "log")] for city in cities}
    return {city: [folder for folder in own if (photos.root / folder).is_dir()] for city, own in folders.items()}
