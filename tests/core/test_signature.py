from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark.errors import FormatError, InputError, TooLargeError
from sightmark.signature.coding import Code, decode, encode, encode_within, room_for_code
from sightmark.signature.hilbert import scan
from sightmark.signature.limits import MAX_BYTES, MAX_KEYPOINTS, MIN_BYTES
from sightmark.signature.range_coder import Encoder
from sightmark.signature.stream import Header, write_header, write_keypoints
from tests.core.signatures import content, first, random_signature, signatures, with_checksum

budgets = st.integers(MIN_BYTES, 600) | st.integers(MIN_BYTES, MAX_BYTES)


@settings(derandomize=True, deadline=None)
@given(signatures())
def test_a_signature_comes_back_whole_in_the_order_of_the_scan(signature):
    back = decode(encode(signature))
    assert content(back) == content(signature)
    assert (np.diff(scan(*back.grid)[back.cells[:, 1], back.cells[:, 0]]) >= 0).all()
    assert encode(back) == encode(signature)


@settings(derandomize=True, deadline=None)
@given(signatures(), budgets)
def test_a_budget_is_kept_and_filled_with_the_first_keypoints(signature, budget):
    data = encode_within(signature, budget)
    sent = len(decode(data).words)
    assert len(data) <= budget
    assert content(decode(data)) == content(first(signature, sent))
    assert sent == len(signature.words) or len(encode(first(signature, sent + 1))) > budget


@settings(derandomize=True, deadline=None)
@given(signatures(most=5), budgets)
def test_a_code_of_the_promised_size_fits_and_wastes_little(signature, budget):
    code = Code(7, bytes(room_for_code(budget)))
    data = encode_within(replace(signature, code=code), budget)
    assert budget - 3 <= len(data) <= budget
    assert decode(data).code == code


@pytest.mark.parametrize(("budget", "least"), [(32, 7), (64, 19), (128, 42), (512, 200)])
def test_few_bits_are_wasted(budget, least):
    counts = [len(decode(encode_within(random_signature(300, seed=seed), budget)).words) for seed in range(10)]
    assert np.median(counts) >= least


@pytest.mark.parametrize("cell", [(0, 0), (55, 0), (55, 55)])
def test_the_most_keypoints_can_share_one_region(cell):
    signature = random_signature(MAX_KEYPOINTS + 1, grid=(56, 56))
    signature.cells[:] = cell
    assert content(decode(encode_within(signature, MAX_BYTES))) == content(first(signature, MAX_KEYPOINTS))


def test_narrow_integer_types_give_the_same_bytes():
    wide = random_signature(50, word_bits=16, residual_bits=32)
    types = {"cells": np.uint8, "scales": np.uint8, "words": np.uint16}
    narrow = replace(wide, **{name: getattr(wide, name).astype(kind) for name, kind in types.items()})
    assert encode(narrow) == encode(wide)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("vocabulary_tag", 2**16),
        ("word_bits", 17),
        ("residual_bits", 4),
        ("grid", (41, 30)),
        ("cells", np.array([[0, 30]])),
        ("cells", np.array([[-1, 0]])),
        ("scales", np.array([16])),
        ("scales", np.array([1, 2])),
        ("words", np.array([2**14])),
        ("residuals", np.array([1])),
        ("code", Code(1, b"")),
    ],
)
def test_what_would_not_come_back_is_refused(field, value):
    with pytest.raises(InputError, match=field):
        encode(replace(random_signature(1), **{field: value}))


@pytest.mark.parametrize("budget", [MIN_BYTES - 1, MAX_BYTES + 1])
def test_a_budget_out_of_range_is_refused(budget):
    with pytest.raises(InputError, match="from 32 to 16384 bytes"):
        encode_within(random_signature(1), budget)


def test_a_code_larger_than_the_budget_is_refused():
    with pytest.raises(InputError, match="does not fit"):
        encode_within(random_signature(9, code=Code(1, bytes(60))), 64)


@pytest.mark.parametrize(("count", "residual_bits"), [(MAX_KEYPOINTS + 1, 0), (4000, 32)])
def test_too_much_is_refused(count, residual_bits):
    with pytest.raises(TooLargeError):
        encode(random_signature(count, residual_bits=residual_bits))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(signatures(most=30))
def test_a_wrong_length_is_noticed_even_if_the_checksum_agrees(signature):
    rest = encode(signature)[2:]
    for wrong in [*(rest[:length] for length in range(len(rest))), rest + b"\0"]:
        with pytest.raises(FormatError):
            decode(with_checksum(wrong))


def test_every_flipped_bit_is_noticed():
    data = encode(random_signature(40, code=Code(1, b"learned")))
    for bit in range(8 * len(data)):
        with pytest.raises(FormatError, match="checksum"):
            decode((int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)))


def test_another_version_says_to_upgrade():
    with pytest.raises(FormatError, match=r"version 2.*Upgrade"):
        decode(with_checksum(b"\0\0\x40" + bytes(20)))


def test_an_oversized_body_is_refused_by_its_size():
    with pytest.raises(FormatError, match="limit is 16384"):
        decode(bytes(MAX_BYTES + 1))


@pytest.mark.parametrize(
    ("count", "place", "cause"), [(MAX_KEYPOINTS + 1, 0, "4097 keypoints"), (1, 400, "outside"), (1, 0, "stray bits")]
)
def test_a_stream_that_no_encoder_would_write_is_refused(count, place, cause):
    encoder = Encoder()
    write_header(encoder, Header(1, 0, (20, 20), count, 0))
    write_keypoints(encoder, 400, np.array([place]), np.array([0]), 0)
    stream, bits = encoder.finish()
    tail = -bits % 8 or 8
    with pytest.raises(FormatError, match=cause):
        decode(with_checksum(b"\0\0" + (stream << tail | 1).to_bytes((bits + tail) // 8)))
