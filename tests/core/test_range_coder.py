from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark.errors import FormatError
from sightmark.signature.range_coder import Decoder, Encoder, uniform, weighted


@st.composite
def symbols(draw):
    weights = draw(st.lists(st.integers(0, 3) | st.integers(0, 2**21), min_size=1, max_size=8).filter(any))
    return weighted(weights), draw(st.sampled_from([symbol for symbol, weight in enumerate(weights) if weight]))


def written(message, followed_by=0):
    encoder = Encoder()
    for table, symbol in message:
        encoder.write(table, symbol)
    stream, bits = encoder.finish()
    tail = -bits % 8 + 64
    return (stream << tail | followed_by % (1 << tail)).to_bytes((bits + tail) // 8), bits


@settings(derandomize=True, deadline=None)
@given(st.lists(symbols(), max_size=40), st.sampled_from([0, -1]) | st.integers(0, 2**72))
def test_a_stream_reads_back_whatever_follows_it(message, followed_by):
    data, bits = written(message, followed_by)
    decoder = Decoder(data)
    assert [(table, decoder.read(table)) for table, _ in message] == message
    assert decoder.finish() == bits


@settings(derandomize=True, deadline=None)
@given(st.lists(symbols(), max_size=40))
def test_a_stream_is_within_two_bits_of_its_information(message):
    information = sum(log2(table[-1] / (table[symbol + 1] - table[symbol])) for table, symbol in message)
    assert information <= written(message)[1] <= information + 2.01


@pytest.mark.parametrize("last", [0, 2])
def test_a_carry_runs_through_a_long_stream(last):
    message = [(uniform(3), 1)] * 3000 + [(uniform(3), last)]  # stays astride one half until the end
    decoder = Decoder(written(message)[0])
    assert [(table, decoder.read(table)) for table, _ in message] == message


def test_reading_past_the_end_is_an_error():
    decoder = Decoder(b"ab")
    assert [decoder.read(uniform(256)) for _ in range(2)] == list(b"ab")
    with pytest.raises(FormatError):
        decoder.read(uniform(2**16))


def test_a_value_that_no_symbol_owns_is_an_error():
    with pytest.raises(FormatError):
        Decoder(b"\xff" * 8).read(uniform(3))


def test_a_symbol_without_weight_cannot_be_written():
    with pytest.raises(ValueError, match="no weight"):
        written([(weighted([1, 0, 1]), 1)])
