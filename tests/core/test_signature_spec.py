"""docs/signature.md is the specification. Its test vectors must hold, and it must be enough to write a decoder."""

import json
import re
from itertools import accumulate
from math import ceil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from sightmark.signature.coding import Code, Signature, decode, encode
from sightmark.signature.hilbert import scan
from tests.core.signatures import keypoints, signatures

PAGE = (Path(__file__).parents[2] / "docs/signature.md").read_text(encoding="utf-8")
[VECTORS] = map(json.loads, re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL))


def described(signature):
    return {
        "vocabulary_tag": signature.vocabulary_tag,
        "word_bits": signature.word_bits,
        "residual_bits": signature.residual_bits,
        "grid": list(signature.grid),
        "keypoints": keypoints(signature),
        "code": signature.code and [signature.code.model_tag, signature.code.data.hex()],
    }


@pytest.mark.parametrize("vector", VECTORS["signatures"])
def test_the_test_vectors_hold(vector):
    data, fields = bytes.fromhex(vector["bytes"]), vector["fields"]
    rows = np.array(fields["keypoints"], np.int64).reshape(-1, 5)
    signature = Signature(
        **{name: fields[name] for name in ("vocabulary_tag", "word_bits", "residual_bits")},
        grid=tuple(fields["grid"]),
        cells=rows[:, :2],
        scales=rows[:, 2],
        words=rows[:, 3],
        residuals=rows[:, 4],
        code=fields["code"] and Code(fields["code"][0], bytes.fromhex(fields["code"][1])),
    )
    assert described(decode(data)) == fields
    assert encode(signature) == data


@pytest.mark.parametrize("places", VECTORS["scans"])
def test_the_scans_hold(places):
    assert scan(len(places[0]), len(places)).tolist() == places


@settings(derandomize=True, deadline=None, max_examples=40)
@given(signatures(most=40))
def test_a_decoder_that_follows_the_page_agrees(signature):
    data = encode(signature)
    assert decode_by_the_page(data) == described(decode(data))


def walk(p, a, b, along, across):
    """Points are complex numbers: column + row * 1j."""

    def half(n):
        return n // 2 + (n > 2 and n // 2 % 2)

    if across == 1 or along == 1:
        return [p + i * (a if across == 1 else b) for i in range(along * across)]
    if 2 * along > 3 * across:
        left = half(along)
        return walk(p, a, b, left, across) + walk(p + left * a, a, b, along - left, across)
    left, top = along // 2, half(across)
    return (
        walk(p, b, a, top, left)
        + walk(p + top * b, a, b, along, across - top)
        + walk(p + (along - 1) * a + (top - 1) * b, -b, -a, top, along - left)
    )


class Reader:
    def __init__(self, body):
        self.bytes = body + bytes(6)
        self.range, self.value, self.taken = 2**48, int.from_bytes(self.bytes[:6]), 6

    def read(self, weights):
        table = [0, *accumulate(weights)]
        step = self.range // table[-1]
        symbol = next(s for s in range(len(weights)) if self.value // step < table[s + 1])
        self.value -= step * table[symbol]
        self.range = step * weights[symbol]
        while self.range < 2**40:
            self.range, self.value = self.range * 256, self.value * 256 + self.bytes[self.taken]
            self.taken += 1
        return symbol

    def number(self):
        length = self.read([1] * 16)
        return length and 2 ** (length - 1) + self.read([1] * 2 ** (length - 1))


def decode_by_the_page(data):
    reader = Reader(data[4:])
    assert reader.read([1] * 8) == 1
    word_bits = reader.read([1] * 13 + [17] * 3) + 1
    residual_bits = [0, 8, 16, 32][reader.read([13, 1, 1, 1])]
    long = [20, 28, 40, 56][reader.read([1] * 4)]
    usual = [ceil(long * 9 / 16), ceil(long * 2 / 3), ceil(long * 3 / 4), long]
    short = reader.read([long if side in usual else 1 for side in range(1, long + 1)]) + 1
    upright = reader.read([1, 1])
    count = reader.number()
    code_bytes = reader.read([1, 1]) and reader.number() + 1

    rows = []
    if count:
        cells = walk(0, 1j, 1, long, short) if upright else walk(0, 1, 1j, long, short)
        peak, kind = divmod(reader.read([3] * 32 + [1] * 32), 4)
        v = [1, 8, 24, 72][kind]
        recent = cap = 2 * long * short // count + 1
        place = scale = 0
        for _ in range(count):
            e = 3 * 2 ** (cap // 4 + 2 + recent).bit_length()
            longer = [2**20 * e**2 // (e + 8 * g) ** 2 for g in range(3137)]
            gap = reader.read([longer[g] - longer[g + 1] + 1 for g in range(3136)])
            least = scale if gap == 0 else 0
            scale = reader.read([0 if s < least else 4096 * v**4 // (v + (s - peak) ** 2) ** 4 + 1 for s in range(16)])
            place, recent = place + gap, recent // 2 + min(gap, cap)
            rows.append([int(cells[place].real), int(cells[place].imag), scale])

    bits = "".join(f"{byte:08b}" for byte in data[4:])[8 * reader.taken - (reader.range.bit_length() - 2) :]
    for row in rows:
        for width in (word_bits, residual_bits):
            row.append(int("0" + bits[:width], 2))
            bits = bits[width:]
    section = data[len(data) - len(bits) // 8 :]
    assert len(section) == (code_bytes and code_bytes + 2)
    return {
        "vocabulary_tag": int.from_bytes(data[2:4]),
        "word_bits": word_bits,
        "residual_bits": residual_bits,
        "grid": [short, long] if upright else [long, short],
        "keypoints": rows,
        "code": [int.from_bytes(section[:2]), section[2:].hex()] if section else None,
    }
