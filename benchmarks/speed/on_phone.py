"""What `phone.py` times in another interpreter. It needs the core alone.

Each line of input holds a photo's path and code. The reply is the milliseconds to sign it, and to search each pack.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from sightmark.answering import SearchableCity
from sightmark.features.vocabulary import default_vocabulary
from sightmark.packs.pack import Contents
from sightmark.photos import open_photo
from sightmark.search.index.entry import Entry, describe_reference
from sightmark.search.index.packed import WholeQuery
from sightmark.signature.word_list import WordList
from sightmark.signing import sign

VOCABULARY = default_vocabulary()
WORD_LIST = WordList.neutral(VOCABULARY)


def main() -> None:
    cv2.setNumThreads(1)
    bytes(30 * 2**20)  # see `reuse_freed_memory`
    cities = [Contents(Path(path).read_bytes()).searchable(VOCABULARY) for path in sys.argv[1:]]
    for line in sys.stdin:
        file, code = json.loads(line)
        signing = _milliseconds(partial(_sign, file))
        entry = describe_reference(open_photo(file), VOCABULARY).with_code(np.array(code, np.float32))
        print(json.dumps([signing, *(_milliseconds(partial(_search, city, entry)) for city in cities)]), flush=True)


def _sign(file: str) -> None:
    sign(open_photo(file), VOCABULARY, WORD_LIST)


def _search(city: SearchableCity, entry: Entry) -> None:
    city.answer(WholeQuery.of(entry, VOCABULARY, city.index.model_id), None, 10, 3, ())


def _milliseconds(work: Callable[[], None]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    main()
