"""Whatever bytes a decoder is given, it returns something sound or raises FormatError."""

import random
import re
import tracemalloc
import zlib
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest

from sightmark.errors import FormatError
from sightmark.features.vocabulary import Vocabulary
from sightmark.signature.coding import Code, decode, encode
from sightmark.signature.word_list import WordList
from tests.core.signatures import content, random_signature, with_checksum


def mutants(originals, count):
    """Seeded damage of many kinds, most of it near the start, where the headers are."""
    chance = random.Random(0)
    for _ in range(count):
        data = bytearray(chance.choice(originals))
        for _ in range(chance.choice([1, 1, 1, 2, 8])):
            at = int(len(data) * chance.random() ** chance.choice([1, 4]))
            length = chance.choice([1, 1, 2, 4, 32])
            flipped = bytes(byte ^ 1 << chance.randrange(8) for byte in data[at : at + length])
            splice = chance.choice([flipped, chance.randbytes(length), bytes(length), b"\xff" * length, b""])
            data[at : chance.choice([at, at + length, at + length, at + length, len(data)])] = splice
        if data not in originals:
            yield bytes(data)


SIGNATURES = [
    encode(random_signature(0, code=Code(1, bytes(range(48))))),
    encode(random_signature(8, grid=(15, 20))),
    encode(random_signature(45, word_bits=16, code=Code(2, b"learned"))),
    encode(random_signature(60, grid=(56, 1), word_bits=1, residual_bits=32, clustered=False)),
]


def test_damaged_signatures_are_refused():
    for data in mutants(SIGNATURES, 3000):
        with pytest.raises(FormatError):
            decode(data)


def test_damaged_signatures_with_a_repaired_checksum_are_refused_or_sound():
    outcomes = Counter()
    for rest in mutants([data[2:] for data in SIGNATURES], 6000):
        try:
            signature = decode(with_checksum(rest))
        except FormatError:
            outcomes["refused"] += 1
        else:
            assert content(decode(encode(signature))) == content(signature)  # `encode` checks every range
            outcomes["sound"] += 1
    assert min(outcomes["refused"], outcomes["sound"]) > 500


@contextmanager
def memory_below(limit):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


def test_no_signature_header_can_claim_much_memory():
    with memory_below(5_000_000):
        for rest in mutants([data[2:] for data in SIGNATURES], 300):
            with pytest.raises(FormatError):
                decode(with_checksum(rest[:12] + bytes(16000)))


def small_vocabulary():
    chance = np.random.default_rng(0)
    return Vocabulary.of(
        "keypoints",
        mean=np.zeros(128),
        projection=np.eye(128, 32),
        branches=chance.integers(-50, 50, (4, 32)),
        leaves=chance.integers(-50, 50, (4, 8, 32)),
        layers=np.zeros(4),
        frequency=np.ones(32),
    )


def use_vocabulary(data):
    vocabulary = Vocabulary.from_bytes(data)
    vectors = vocabulary.project(np.eye(3, 128, dtype=np.float32))
    words, _ = vocabulary.nearest(vectors, np.zeros(3, int), count=1, probes=2)
    assert ((words >= 0) & (words < vocabulary.size)).all()


def use_word_list(data):
    word_list = WordList.from_bytes(data)
    assert re.fullmatch("[0-9a-f]{16}", word_list.vocabulary_id)
    assert word_list.listed <= len(word_list.levels)


packed_formats = pytest.mark.parametrize(
    ("original", "use"),
    [
        pytest.param(small_vocabulary().to_bytes(), use_vocabulary, id="vocabulary"),
        pytest.param(WordList.of(small_vocabulary(), np.arange(32) % 8).to_bytes(), use_word_list, id="word list"),
    ],
)
MAGIC_AND_VERSION = 6  # bytes; a zlib stream follows


@packed_formats
def test_a_damaged_file_is_refused_unless_it_still_says_the_same(original, use):
    for data in mutants([original], 1000):
        try:
            use(data)
        except FormatError:
            continue
        assert zlib.decompress(data[MAGIC_AND_VERSION:]) == zlib.decompress(original[MAGIC_AND_VERSION:])


@packed_formats
def test_a_file_damaged_before_it_was_compressed_is_refused_or_usable(original, use):
    body = zlib.decompress(original[MAGIC_AND_VERSION:])
    header, _, arrays = body.partition(b"\n")
    odd_values = [
        b"0",
        b"-1",
        b"1e999",
        b"NaN",
        b"9" * 30,
        b"null",
        b"true",
        b'""',
        b'"data"',
        b"[]",
        b"{}",
        b"[" * 900,
    ]
    rewritten = (
        header[: value.start()] + odd + header[value.end() :] + b"\n" + arrays
        for value in re.finditer(rb'"[^"]*"|\d+|(?<=, )\[[\d, ]+\]', header)
        for odd in odd_values
    )
    outcomes = Counter()
    for damaged in (*mutants([body], 1500), *rewritten):
        try:
            use(original[:MAGIC_AND_VERSION] + zlib.compress(damaged, 1))
        except FormatError:
            outcomes["refused"] += 1
        else:
            outcomes["usable"] += 1
    assert outcomes["refused"] > 500
    assert outcomes["usable"] > 0


@packed_formats
def test_a_file_that_inflates_without_end_is_refused_in_little_memory(original, use):
    bomb = original[:MAGIC_AND_VERSION] + zlib.compress(bytes(60_000_000), 1)
    with memory_below(30_000_000), pytest.raises(FormatError):
        use(bomb)
