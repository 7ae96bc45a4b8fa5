"""The range-coded part of a signature: its header, then each keypoint's region and scale."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Ints
from sightmark.errors import FormatError
from sightmark.kernels import kernel, scalars
from sightmark.signature import tables
from sightmark.signature.limits import GRID_SIDES, MAX_KEYPOINTS, RESIDUAL_BITS
from sightmark.signature.range_coder import Decoder, Encoder, State, intervals_of, read_symbol, uniform

VERSION = 1


class Header(NamedTuple):
    word_bits: int
    residual_bits: int
    grid: tuple[int, int]
    keypoints: int
    code_bytes: int  # 0 without a learned code


def write_header(encoder: Encoder, header: Header) -> None:
    columns, rows = header.grid
    long_side = max(columns, rows)
    encoder.write(tables.VERSIONS, VERSION)
    encoder.write(tables.WORD_BITS, header.word_bits - 1)
    encoder.write(tables.RESIDUAL_KINDS, RESIDUAL_BITS.index(header.residual_bits))
    encoder.write(tables.LONG_SIDES, GRID_SIDES.index(long_side))
    encoder.write(tables.short_sides(long_side), min(columns, rows) - 1)
    encoder.write(tables.YES_OR_NO, rows > columns)
    _write_number(encoder, header.keypoints)
    encoder.write(tables.YES_OR_NO, header.code_bytes > 0)
    if header.code_bytes:
        _write_number(encoder, header.code_bytes - 1)


def read_header(decoder: Decoder) -> Header:
    version = decoder.read(tables.VERSIONS)
    if version != VERSION:
        raise FormatError(
            f"The signature has format version {version}, and this Sightmark reads version {VERSION}. "
            "Upgrade the older of client and server."
        )
    word_bits = decoder.read(tables.WORD_BITS) + 1
    residual_bits = RESIDUAL_BITS[decoder.read(tables.RESIDUAL_KINDS)]
    long_side = GRID_SIDES[decoder.read(tables.LONG_SIDES)]
    short_side = decoder.read(tables.short_sides(long_side)) + 1
    grid = (short_side, long_side) if decoder.read(tables.YES_OR_NO) else (long_side, short_side)
    keypoints = _read_number(decoder)
    if keypoints > MAX_KEYPOINTS:
        raise FormatError(f"The signature claims {keypoints} keypoints, and the limit is {MAX_KEYPOINTS}.")
    code_bytes = _read_number(decoder) + 1 if decoder.read(tables.YES_OR_NO) else 0
    return Header(word_bits, residual_bits, grid, keypoints, code_bytes)


def write_keypoints(encoder: Encoder, regions: int, steps: Ints, scales: Ints, shape: int) -> None:
    """`steps` say how far along the scan each keypoint's region is. They must rise, as must a region's scales."""
    encoder.write(tables.SCALE_SHAPES, shape)
    gaps = steps - np.append(0, steps[:-1])
    levels, least = _gap_levels(gaps, tables.usual_gap(regions, len(gaps))), np.append(0, scales[:-1]) * (gaps == 0)
    in_turn = intervals_of(tables.gaps(), levels, gaps), intervals_of(tables.scales(shape), least, scales)
    encoder.write_all(np.hstack(in_turn).reshape(-1, 3))


def read_keypoints(decoder: Decoder, regions: int, count: int) -> tuple[Ints, Ints]:
    """The steps and scales of `count` keypoints."""
    models = tables.usual_gap(regions, count), tables.gaps(), tables.scales(decoder.read(tables.SCALE_SHAPES))
    (gaps, scales), decoder.state = _read_keypoints(decoder.data, decoder.state, count, *models)
    if (steps := gaps.cumsum())[-1] >= regions:
        raise FormatError("The signature has a keypoint outside the photo.")
    return steps, scales


@kernel
def _gap_levels(gaps: Ints, usual: int) -> Ints:
    levels, recent = np.empty(len(gaps), np.int64), usual
    for at, gap in enumerate(scalars(gaps)):
        levels[at], recent = tables.gap_level(usual, recent), tables.recent_after(gap, usual, recent)
    return levels


@kernel
def _read_keypoints(
    data: bytes, state: State, count: int, usual: int, gap_tables: Ints, scale_tables: Ints
) -> tuple[Ints, State]:
    """(2, count): gaps, and scales."""
    symbols, recent, scale = np.empty((2, count), np.int64), usual, 0
    read, gaps_at, scales_from = scalars(symbols), scalars(gap_tables), scalars(scale_tables)
    for at in range(count):
        gap, state = read_symbol(data, state, gaps_at[tables.gap_level(usual, recent)])
        scale, state = read_symbol(data, state, scales_from[0 if gap else scale])
        read[0][at], read[1][at], recent = gap, scale, tables.recent_after(gap, usual, recent)
    return symbols, state


def _write_number(encoder: Encoder, number: int) -> None:
    """A number below 2**15: its length in bits, then the bits after the leading one."""
    length = number.bit_length()
    encoder.write(tables.BIT_LENGTHS, length)
    if length:
        least = 1 << (length - 1)
        encoder.write(uniform(least), number - least)


def _read_number(decoder: Decoder) -> int:
    length = decoder.read(tables.BIT_LENGTHS)
    if not length:
        return 0
    least = 1 << (length - 1)
    return least + decoder.read(uniform(least))
