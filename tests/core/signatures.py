"""Made-up signatures, for the tests of the format."""

from binascii import crc_hqx
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from sightmark.signature.coding import Code, Signature
from sightmark.signature.limits import GRID_SIDES, RESIDUAL_BITS


def random_signature(count, *, seed=0, grid=(40, 30), word_bits=14, residual_bits=0, code=None, clustered=True):
    """Keypoints in a few clusters with scales around 3, as in a photo; or else uniform in everything."""
    random = np.random.default_rng(seed)
    if clustered:
        spots = random.choice(random.random((8, 2)), count) + random.normal(0, 0.08, (count, 2))
        scales = random.binomial(8, 0.35, count)
    else:
        spots, scales = random.random((count, 2)), random.integers(0, 16, count)
    return Signature(
        vocabulary_tag=int(random.integers(2**16)),
        word_bits=word_bits,
        grid=grid,
        cells=(spots % 1 * grid).astype(int),
        scales=scales,
        words=random.integers(0, 2**word_bits, count),
        residual_bits=residual_bits,
        residuals=random.integers(0, 2**residual_bits, count, dtype=np.uint32),
        code=code,
    )


@st.composite
def signatures(draw, most=300):
    long_side = draw(st.sampled_from(GRID_SIDES))
    return random_signature(
        draw(st.integers(0, most)),
        seed=draw(st.integers(0, 2**32)),
        grid=tuple(draw(st.permutations([long_side, draw(st.integers(1, long_side))]))),
        word_bits=draw(st.integers(1, 16)),
        residual_bits=draw(st.sampled_from(RESIDUAL_BITS)),
        code=draw(st.none() | st.builds(Code, st.integers(0, 2**16 - 1), st.binary(min_size=1, max_size=20))),
        clustered=draw(st.booleans()),
    )


def first(signature, count):
    arrays = ("cells", "scales", "words", "residuals")
    return replace(signature, **{name: getattr(signature, name)[:count] for name in arrays})


def keypoints(signature):
    """Rows of column, row, scale, word and residual."""
    return np.column_stack([signature.cells, signature.scales, signature.words, signature.residuals]).tolist()


def content(signature):
    """All that a signature says, to compare with ==."""
    header = signature.vocabulary_tag, signature.word_bits, signature.residual_bits, signature.grid
    return header, sorted(keypoints(signature)), signature.code


def with_checksum(rest):
    return crc_hqx(rest, 0xFFFF).to_bytes(2) + rest
