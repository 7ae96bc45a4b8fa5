"""The signature: all that a phone sends of a photo. docs/signature.md specifies the bytes.

    checksum | vocabulary tag | header, regions and scales (range-coded) | words and residuals | learned code

Words and residuals are about uniform, so they are packed as they are, which costs no more and is much faster.
"""

from binascii import crc_hqx
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sightmark.arrays import Ints
from sightmark.errors import FormatError, InputError, TooLargeError
from sightmark.signature import hilbert
from sightmark.signature.limits import (
    GRID_SIDES,
    MAX_BYTES,
    MAX_KEYPOINTS,
    MAX_WORD_BITS,
    RESIDUAL_BITS,
    SCALES,
    USUAL_GEOMETRY_BITS,
    check_budget,
)
from sightmark.signature.range_coder import Decoder, Encoder
from sightmark.signature.stream import Header, read_header, read_keypoints, write_header, write_keypoints
from sightmark.signature.tables import best_scale_shape

_TAG_BYTES = 2
_CHECKSUM_BYTES = 2
_USUAL_HEADER_BYTES = 8  # only steers the search for what fits


@dataclass(frozen=True)
class Code:
    """The learned section. Its bytes mean nothing here."""

    model_tag: int  # 16 bits
    data: bytes


@dataclass(frozen=True, eq=False)
class Signature:
    vocabulary_tag: int  # the first 16 bits of the vocabulary's id
    word_bits: int
    grid: tuple[int, int]  # columns and rows of square regions; the long side is one of GRID_SIDES
    cells: Ints  # (n, 2): column, row
    scales: Ints  # (n,) in half octaves
    words: Ints  # (n,)
    residual_bits: int  # for each keypoint; one of RESIDUAL_BITS
    residuals: Ints  # (n,); zeros when there are no residual bits
    code: Code | None = None


def encode(signature: Signature) -> bytes:
    """All of the signature. The order of its keypoints is not kept."""
    _check(signature)
    count = len(signature.words)
    if count > MAX_KEYPOINTS:
        raise TooLargeError(f"A signature holds at most {MAX_KEYPOINTS} keypoints, not {count}.")
    data = _encode_first(signature, count)
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"The signature would take {len(data)} bytes, and the limit is {MAX_BYTES}.")
    return data


def encode_within(signature: Signature, budget: int) -> bytes:
    """The code, and as many keypoints as fit in `budget` bytes. They are taken in the order given: best first."""
    check_budget(budget)
    _check(signature)
    keypoint_bits = signature.word_bits + signature.residual_bits + USUAL_GEOMETRY_BITS
    room = budget - _USUAL_HEADER_BYTES - (_TAG_BYTES + len(signature.code.data) if signature.code else 0)
    best, fitting, too_many = None, -1, min(len(signature.words), MAX_KEYPOINTS) + 1
    count = 8 * room // keypoint_bits
    while fitting + 1 < too_many:
        count = min(max(count, fitting + 1), too_many - 1)
        data = _encode_first(signature, count)
        if len(data) <= budget:
            best, fitting = data, count
        else:
            too_many = count
        count += 8 * (budget - len(data)) // keypoint_bits
    if best is None:
        raise InputError(f"The learned code does not fit in a signature of {budget} bytes.")
    return best


@lru_cache(maxsize=64)
def room_for_code(budget: int) -> int:
    """The most bytes of code that fit in `budget` with no keypoints, whatever the rest of the header says."""
    check_budget(budget)
    encoder = Encoder()
    write_header(encoder, Header(1, max(RESIDUAL_BITS), (max(GRID_SIDES), 1), 0, budget))  # the least likely of each
    _, bits = encoder.finish()
    return budget - _CHECKSUM_BYTES - 2 * _TAG_BYTES - _whole_bytes(bits)


def decode(data: bytes) -> Signature:
    """Keypoints come back in the order of the scan. Anything but a whole signature is a FormatError."""
    if len(data) > MAX_BYTES:
        raise FormatError(f"This is not a signature: it has {len(data)} bytes, and the limit is {MAX_BYTES}.")
    if data[:_CHECKSUM_BYTES] != _checksum(data[_CHECKSUM_BYTES:]):
        raise FormatError("The signature fails its checksum: it is cut short, damaged, or not a signature at all.")
    body = data[_CHECKSUM_BYTES + _TAG_BYTES :]
    decoder = Decoder(body)
    word_bits, residual_bits, grid, count, code_bytes = read_header(decoder)
    steps, scales = read_keypoints(decoder, grid[0] * grid[1], count) if count else np.empty((2, 0), np.int64)

    start = decoder.finish()
    end = start + count * (word_bits + residual_bits)
    packed, section = body[: _whole_bytes(end)], body[_whole_bytes(end) :]
    if len(packed) != _whole_bytes(end) or len(section) != (_TAG_BYTES + code_bytes if code_bytes else 0):
        raise FormatError("The signature's length does not agree with its header.")
    bits = np.unpackbits(np.frombuffer(packed, np.uint8))
    if bits[end:].any():
        raise FormatError("The signature has stray bits after its last keypoint.")
    fields = bits[start:end].reshape(count, word_bits + residual_bits) @ _bit_values(word_bits + residual_bits)
    return Signature(
        vocabulary_tag=int.from_bytes(data[_CHECKSUM_BYTES:][:_TAG_BYTES]),
        word_bits=word_bits,
        grid=grid,
        cells=hilbert.path(*grid).take(steps, axis=0),
        scales=scales,
        words=fields >> residual_bits,
        residual_bits=residual_bits,
        residuals=(fields & ((1 << residual_bits) - 1)).astype(np.uint32),
        code=Code(int.from_bytes(section[:_TAG_BYTES]), section[_TAG_BYTES:]) if code_bytes else None,
    )


def _encode_first(signature: Signature, count: int) -> bytes:
    word_bits, residual_bits, grid, code = signature.word_bits, signature.residual_bits, signature.grid, signature.code
    columns, rows = signature.cells[:count].astype(np.int64).T
    steps = hilbert.scan(*grid)[rows, columns]
    scales = signature.scales[:count].astype(np.int64)
    fields = signature.words[:count].astype(np.int64) << residual_bits | signature.residuals[:count].astype(np.int64)
    order = np.lexsort((fields, scales, steps))

    encoder = Encoder()
    write_header(encoder, Header(word_bits, residual_bits, grid, count, len(code.data) if code else 0))
    if count:
        shape = best_scale_shape(scales)
        write_keypoints(encoder, grid[0] * grid[1], steps[order], scales[order], shape)
    stream, start = encoder.finish()

    field_bits = (fields[order, None] & _bit_values(word_bits + residual_bits)).ravel() != 0
    packed = np.packbits(np.concatenate([np.zeros(start, bool), field_bits])).tobytes()
    body = (stream << (8 * len(packed) - start) | int.from_bytes(packed)).to_bytes(len(packed))
    section = code.model_tag.to_bytes(_TAG_BYTES) + code.data if code else b""
    checked = signature.vocabulary_tag.to_bytes(_TAG_BYTES) + body + section
    return _checksum(checked) + checked


def _check(signature: Signature) -> None:
    """Refuse what would come back from `decode` as something else."""
    count, code = len(signature.words), signature.code
    sound = {
        "vocabulary_tag": 0 <= signature.vocabulary_tag < 1 << 8 * _TAG_BYTES,
        "word_bits": 1 <= signature.word_bits <= MAX_WORD_BITS,
        "residual_bits": signature.residual_bits in RESIDUAL_BITS,
        "grid": max(signature.grid) in GRID_SIDES and min(signature.grid) >= 1,
        "cells": _all_below(signature.cells, signature.grid, (count, 2)),
        "scales": _all_below(signature.scales, SCALES, (count,)),
        "words": _all_below(signature.words, 2**signature.word_bits, (count,)),
        "residuals": _all_below(signature.residuals, 2**signature.residual_bits, (count,)),
        "code": code is None or (0 <= code.model_tag < 1 << 8 * _TAG_BYTES and 0 < len(code.data) <= MAX_BYTES),
    }
    if faults := [field for field, is_sound in sound.items() if not is_sound]:
        raise InputError(f"The signature cannot be written. Out of range or of the wrong shape: {', '.join(faults)}.")


def _all_below(values: Ints, limit: int | tuple[int, int], shape: tuple[int, ...]) -> bool:
    return values.shape == shape and bool(((values >= 0) & (values < limit)).all())


def _checksum(data: bytes) -> bytes:
    return crc_hqx(data, 0xFFFF).to_bytes(_CHECKSUM_BYTES)


def _bit_values(width: int) -> Ints:
    return 1 << np.arange(width - 1, -1, -1, dtype=np.int64)


def _whole_bytes(bits: int) -> int:
    return -(-bits // 8)
