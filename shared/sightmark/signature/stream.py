"""The range-coded part of a signature: its header, then each keypoint's region and scale."""

from typing import NamedTuple

from sightmark.errors import FormatError
from sightmark.signature import tables
from sightmark.signature.limits import GRID_SIDES, MAX_KEYPOINTS, RESIDUAL_BITS
from sightmark.signature.range_coder import Decoder, Encoder, uniform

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


def write_keypoints(encoder: Encoder, regions: int, steps: list[int], scales: list[int], shape: int) -> None:
    """`steps` say how far along the scan each keypoint's region is. They must rise, as must a region's scales."""
    encoder.write(tables.SCALE_SHAPES, shape)
    gaps, scales_from = tables.GapModel(regions, len(steps)), tables.scales(shape)
    last_step = last_scale = 0
    for step, scale in zip(steps, scales, strict=True):
        gap = step - last_step
        encoder.write(gaps.table, gap)
        encoder.write(scales_from[0 if gap else last_scale], scale)
        gaps.update(gap)
        last_step, last_scale = step, scale


def read_keypoints(decoder: Decoder, regions: int, count: int) -> tuple[list[int], list[int]]:
    """The steps and scales of `count` keypoints."""
    gaps, scales_from = tables.GapModel(regions, count), tables.scales(decoder.read(tables.SCALE_SHAPES))
    steps, scales = [], []
    step = scale = 0
    for _ in range(count):
        gap = decoder.read(gaps.table)
        scale = decoder.read(scales_from[0 if gap else scale])
        gaps.update(gap)
        step += gap
        steps.append(step)
        scales.append(scale)
    if step >= regions:
        raise FormatError("The signature has a keypoint outside the photo.")
    return steps, scales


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
