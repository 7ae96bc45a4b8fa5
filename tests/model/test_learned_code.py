import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark.errors import FormatError, InputError
from sightmark.features.model import DIMENSIONS
from sightmark.signature.learned_code import MAX_CODE_BYTES, MIN_CODE_BYTES, code_fidelity, decode_code, encode_code

VECTORS = np.random.default_rng(0).normal(size=(12, DIMENSIONS))
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)


def fidelity(size):
    return np.mean([decode_code(encode_code(vector, size)) @ vector for vector in VECTORS])


def test_more_bytes_give_a_finer_vector_as_promised():
    sizes = [16, 21, 32, 47, 48, 53, 64, 96, 192, 384]
    measured = [fidelity(size) for size in sizes]
    assert measured == sorted(measured)
    assert measured == pytest.approx([code_fidelity(size) for size in sizes], abs=0.02)


def test_a_bit_a_coordinate_does_better_than_signs():
    signs = np.abs(VECTORS).sum(axis=1).mean() / np.sqrt(DIMENSIONS)
    assert fidelity(DIMENSIONS // 8) > signs + 0.03


@settings(derandomize=True, max_examples=40, deadline=None)
@given(size=st.integers(MIN_CODE_BYTES, MAX_CODE_BYTES), scale=st.floats(1e-6, 1e6))
def test_every_size_is_met_exactly_whatever_the_length_of_the_vector(size, scale):
    code = encode_code(VECTORS[0] * scale, size)
    assert len(code) == size
    assert decode_code(code) @ VECTORS[0] > code_fidelity(size) - 0.05


@settings(derandomize=True, deadline=None)
@given(st.binary(min_size=MIN_CODE_BYTES, max_size=MAX_CODE_BYTES))
def test_any_bytes_decode_to_a_unit_vector(data):
    assert np.linalg.norm(decode_code(data)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("size", [16, 53, 384])
def test_the_decoder_is_the_one_in_the_docs(size):
    data = hashlib.shake_128(b"any code").digest(size)
    noise = hashlib.shake_128(b"sightmark learned code").digest(12 * 1407)
    table = [sum(noise[12 * j : 12 * j + 12]) - 1530.5 for j in range(1407)]
    dealt = [(8 * size * (i + 1) + 383) // 384 for i in range(384)]
    vector = np.array([table[i + (int.from_bytes(data) >> (8 * size - dealt[i])) % 1024] for i in range(384)])
    assert decode_code(data) == pytest.approx(vector / np.linalg.norm(vector), abs=1e-6)


@pytest.mark.parametrize("size", [0, MIN_CODE_BYTES - 1, MAX_CODE_BYTES + 1])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(InputError, match="16 to 384 bytes"):
        encode_code(VECTORS[0], size)
    with pytest.raises(FormatError, match="16 to 384 bytes"):
        decode_code(bytes(size))


@pytest.mark.parametrize("vector", [np.zeros(DIMENSIONS), np.full(DIMENSIONS, np.nan), np.ones(DIMENSIONS - 1)])
def test_a_vector_with_no_direction_is_refused(vector):
    with pytest.raises(InputError, match="finite numbers"):
        encode_code(vector, 48)
