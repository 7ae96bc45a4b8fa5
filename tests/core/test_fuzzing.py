"""Whatever bytes a decoder is given, it returns something sound or raises FormatError."""

import random
import tracemalloc
from collections import Counter

import pytest

from sightmark.errors import FormatError
from sightmark.signature import Code, decode, encode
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


def test_no_signature_header_can_claim_much_memory():
    tracemalloc.start()
    try:
        for rest in mutants([data[2:] for data in SIGNATURES], 300):
            with pytest.raises(FormatError):
                decode(with_checksum(rest[:12] + bytes(16000)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5_000_000
