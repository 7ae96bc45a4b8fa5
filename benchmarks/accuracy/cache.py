"""Slow results kept on disk, under a name that changes with whatever they were made from."""

import hashlib
import io
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str, made_from: object, make: Callable[[], T]) -> T:
        """What `make` gave for the same name and `made_from`. A new result replaces the older ones of its name."""
        path = self._folder / name / hashlib.sha256(_pickled(made_from, by_value=True)).hexdigest()[:16]
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            data = _pickled(make())
            path.parent.mkdir(parents=True, exist_ok=True)
            for stale in path.parent.iterdir():
                stale.unlink()
            partial = path.with_suffix(".partial")
            partial.write_bytes(data)
            partial.replace(path)
        result: T = pickle.loads(path.read_bytes())
        return result


def _pickled(value: object, *, by_value: bool = False) -> bytes:
    """`by_value` gives equal things equal bytes, whether or not they share objects."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.fast = by_value
    pickler.dump(value)
    return file.getvalue()
