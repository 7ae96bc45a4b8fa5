"""A reference photo in a pack: about what a phone would send of it, in fields that unpack as whole arrays."""

import struct
import weakref
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints
from sightmark.features.model import DIMENSIONS
from sightmark.packing import require
from sightmark.search.index.city import CityIndex
from sightmark.search.index.overlays import blocks_of
from sightmark.search.index.packed import PackedIndex, PackedPhotos
from sightmark.signature.word_list import WordList
from sightmark.signing import best_first

KEYPOINTS = 400  # at 4 bytes each; with the code and a share of the cover, a reference then stays under 3 KB
_FACTS = struct.Struct(">qqffff")  # its id, its landmark's, its strongest links, and its viewpoint
_CODE_AT = _FACTS.size + 1  # behind a byte that says whether there is one
_CODE_BYTES = DIMENSIONS // 2
_CODE_STEP = 1 / (3 * DIMENSIONS**0.5)  # a third of a coordinate's deviation, which suits 16 levels best

Memo: TypeAlias = Callable[[Hashable, Callable[[], bytes]], bytes]  # makes a thing, unless it has kept it by that key


def pack_references(
    index: CityIndex, numbers: Ints, viewpoints: Floats, memo: Memo = lambda _, make: make()
) -> list[bytes]:
    """The photos with these numbers. `viewpoints` is (photos, 2), with NaN where none is told."""
    overlays, neutral, parts = index.overlays_at(numbers), WordList.neutral(index.vocabulary), []
    for at, number in enumerate(numbers.tolist()):
        (segment, within), overlay = index.segment_at(number), None if overlays is None else overlays[at]
        key = weakref.ref(segment), within, index.model_id, None if overlay is None else overlay.tobytes()
        facts = index.photo_ids[number], index.labels[number], *index.strongest_links[:, number], *viewpoints[at]
        parts.append(_FACTS.pack(*facts) + memo(key, partial(_pack_looks, index, number, neutral, overlay)))
    return parts


def packed_index(index: CityIndex) -> PackedIndex:
    """What a phone would search, if the pack held all the labelled photos."""
    photos, _ = unpack_references(pack_references(index, index.labelled, index.viewpoints[index.labelled]))
    return PackedIndex(index.vocabulary, photos, index.model_id, index.positions)


def _pack_looks(index: CityIndex, number: int, neutral: WordList, overlay: Bools | None) -> bytes:
    """Its code and keypoints. They are not chosen by the city's word list, or each boost would change them all."""
    entry = index.photo_at(number).entry
    order = best_first(entry.as_query(index.vocabulary), neutral)
    chosen = (order if overlay is None else order[~overlay[blocks_of(entry.keypoints[order])]])[:KEYPOINTS]
    x, y, octave, _ = entry.keypoints[chosen].astype(np.uint32).T
    scale = np.clip((octave + 4) // 8, 2, 17) - 2
    keypoints = np.sort(entry.words[chosen, 0].astype(np.uint32) << 16 | x >> 2 << 10 | y >> 2 << 4 | scale)
    levels = np.clip(np.floor(np.empty(0) if entry.code is None else entry.code / _CODE_STEP) + 8, 0, 15).astype(
        np.uint8
    )
    return (
        bytes([entry.code is not None, *(levels[::2] << 4 | levels[1::2]).tolist()]) + keypoints.astype(">u4").tobytes()
    )


def unpack_references(parts: Sequence[bytes]) -> tuple[PackedPhotos, Floats]:
    """And (photos, 2) viewpoints. An ill-formed part raises one of `MALFORMED`, or a struct.error."""
    rows = [_FACTS.unpack_from(part) for part in parts]
    photo_ids, landmark_ids = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T
    numbers, coded = np.array([row[2:] for row in rows]).reshape(-1, 4), np.array([p[_FACTS.size] for p in parts], bool)
    links, viewpoints = numbers[:, :2].T.astype(np.float32), numbers[:, 2:]
    require(((links >= 0) & (links < 1e6)).all(), "a link's strength is out of range")
    unplaced = np.isnan(viewpoints).all(axis=1)
    require((np.abs(viewpoints[~unplaced]) <= (90, 180)).all(), "a position is out of range")
    require(len(np.unique(photo_ids)) == len(photo_ids), "a photo stands twice")

    starts = (_CODE_AT + _CODE_BYTES * coded).tolist()
    sizes = np.array([len(part) for part in parts], np.int64) - starts
    require(((sizes >= 0) & (sizes % 4 == 0) & (sizes <= 4 * KEYPOINTS)).all(), "a reference has the wrong length")
    halves = np.frombuffer(b"".join(part[_CODE_AT:at] for part, at in zip(parts, starts, strict=True)), np.uint8)
    keypoints = np.frombuffer(b"".join(part[at:] for part, at in zip(parts, starts, strict=True)), ">u4")
    words, points = _unpack_keypoints(keypoints.astype(np.uint32))
    bounds = np.append(0, np.cumsum(sizes // 4))
    codes = _unpack_codes(halves.reshape(-1, _CODE_BYTES), coded)
    return PackedPhotos(photo_ids, landmark_ids, links, coded, codes, bounds, words, points), viewpoints.round(3)


def _unpack_keypoints(keypoints: Ints) -> tuple[Array, Array]:
    """Words, and (n, 3) bytes as in `Entry.keypoints`."""
    fields = keypoints >> 10 << 2 | 2, keypoints >> 4 << 2 | 2, (keypoints & 15) * 8 + 16
    return (keypoints >> 16).astype(np.uint16), np.column_stack([field.astype(np.uint8) for field in fields])


def _unpack_codes(halves: Array, coded: Bools) -> Floats:
    codes = np.zeros((len(coded), DIMENSIONS), np.float32)
    levels = np.dstack([halves >> 4, halves & 15]).reshape(-1, DIMENSIONS) - np.float32(7.5)
    codes[coded] = levels / np.linalg.norm(levels, axis=1, keepdims=True)
    return codes
