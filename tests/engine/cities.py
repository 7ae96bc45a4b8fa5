"""Small cities in memory, made from entries."""

import itertools
import json
from dataclasses import replace

import numpy as np

from sightmark.features.vocabulary import FINE_DIMENSIONS, default_vocabulary
from sightmark.packing import tag_of
from sightmark.photos import Photo, read_photo
from sightmark.search.calibration import WEIGHTS_FILE
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import ASSIGNMENTS, OCTAVE, ODDS, Entry, IndexedPhoto
from sightmark.signature.coding import Code, decode
from sightmark.signature.learned_code import encode_code
from sightmark.signature.word_list import WordList
from sightmark.signing import SMALLEST_SIZE, Plan, Query, draft, sign
from sightmark_server.index.segment import StoredSegment, write_segment

VOCABULARY = default_vocabulary()
NEUTRAL = WordList.neutral(VOCABULARY)
(MODEL_ID,) = json.loads(WEIGHTS_FILE.read_bytes())["by model id"]
_files = itertools.count()


def photo_at(path):
    return read_photo(path.read_bytes())


def flat_photo(gray):
    return Photo(np.dstack([np.asarray(gray, np.uint8)] * 3), None, gray.shape[::-1])


def asked(photo, word_list=NEUTRAL, budget=512, vocabulary=VOCABULARY):
    return decode(sign(photo, vocabulary, word_list, budget=budget))


def segment_of(folder, rows, vocabulary=VOCABULARY, model_id=None):
    path = folder / f"segment-{next(_files)}"
    write_segment(path, rows, vocabulary=vocabulary, model_id=model_id)
    return StoredSegment(path)


def index_of(folder, rows, vocabulary=VOCABULARY, **options):
    return CityIndex(vocabulary, [(segment_of(folder, rows, vocabulary, options.get("model_id")), ())], **options)


def rows_of(entries, landmarks):
    return [IndexedPhoto(number, *pair) for number, pair in enumerate(zip(landmarks, entries, strict=True), 1)]


def random_entry(seed, count=400):
    """Random words at random places."""
    rng = np.random.default_rng(seed)
    keypoints = rng.integers(16, [240, 180, 64, 200], (count, 4)).astype(np.uint8)
    words = rng.integers(0, VOCABULARY.size, (count, ASSIGNMENTS)).astype(np.uint16)
    odds = np.full((count, ASSIGNMENTS), np.searchsorted(ODDS, 1 / ASSIGNMENTS), np.uint8)
    return Entry((1.0, 0.75), keypoints, words, odds, rng.integers(-40, 40, (count, FINE_DIMENSIONS), np.int8))


def view_of(entry, chosen, *, outliers=100, linear=((0.8, 0), (0.05, 0.7)), shift=(0.1, 0.08), seed=0):
    """A signature of the chosen keypoints, moved by a known transform, and then of random ones."""
    noise = random_entry(1000 + seed, outliers).as_query(VOCABULARY)
    points = entry.as_query(VOCABULARY).points[chosen] @ np.array(linear).T + shift
    sizes = SMALLEST_SIZE * 2 ** OCTAVE[entry.keypoints[chosen, 2]] * np.sqrt(np.linalg.det(linear))
    words = np.append(entry.words[chosen, 0], noise.words)
    zeros = np.zeros(len(words), np.int64)
    query = Query(
        VOCABULARY,
        entry.frame,
        np.vstack([points, noise.points]),
        np.append(sizes, noise.sizes),
        zeros,
        words,
        zeros,
        zeros,
    )
    return draft(query, Plan(0, 40, 0, len(words)))


def code_alone(vector, model_id=MODEL_ID):
    bare = view_of(random_entry(0), np.arange(0), outliers=0)
    return replace(bare, code=Code(tag_of(model_id), encode_code(vector, 53)))


def joined(*entries):
    """One photo that shows what each of these does."""
    columns = zip(*((each.keypoints, each.words, each.odds, each.fine) for each in entries), strict=True)
    return Entry(entries[0].frame, *map(np.concatenate, columns))
