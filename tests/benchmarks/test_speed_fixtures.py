"""The speed benchmark's figures are only as true as its synthetic photos and its slow link."""

from itertools import islice

import httpx
import numpy as np
import pytest

from benchmarks.speed.link import PACKET_HEADERS, Direction, throttled
from benchmarks.speed.synthetic import Synthesiser, synthetic_codes
from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import read_photo
from sightmark.search.index.entry import ODDS, describe_reference


def test_synthetic_photos_have_the_statistics_of_their_sources_and_are_not_copies(town):
    vocabulary, files = default_vocabulary(), sorted(town.references.glob("*/*.jpg"))
    real = [describe_reference(read_photo(file.read_bytes()), vocabulary) for file in files]
    synthetic = list(Synthesiser(real, vocabulary).entries(300, seed=1))

    def frequencies(entries):
        return np.bincount(np.concatenate([entry.words.ravel() for entry in entries]), minlength=vocabulary.size)

    def distinct_share(entries):
        return np.mean([len(np.unique(entry.words[:, 0])) / entry.keypoint_count for entry in entries])

    def odds(entries):
        return np.mean([ODDS[entry.odds].sum() for entry in entries])

    assert np.corrcoef(frequencies(real), frequencies(synthetic))[0, 1] > 0.9
    assert distinct_share(synthetic) == pytest.approx(distinct_share(real), rel=0.15)
    assert odds(synthetic) == pytest.approx(odds(real), rel=0.15)
    for entry in synthetic:
        [layout] = [source for source in real if np.array_equal(source.keypoints, entry.keypoints)]
        assert (entry.words == layout.words).all(axis=1).mean() < 0.5
    assert len({entry.words.tobytes() for entry in synthetic}) == len(synthetic)


def test_synthetic_codes_have_the_covariance_of_the_real_ones_and_are_not_copies():
    real = np.random.default_rng(0).standard_normal((200, 64)) * np.linspace(0.2, 2, 64)
    real /= np.linalg.norm(real, axis=1, keepdims=True)
    codes = np.array(list(islice(synthetic_codes(real, seed=1), 20_000)))

    wanted, got = real.T @ real / len(real), codes.T @ codes / len(codes)
    assert np.linalg.norm(got - wanted) < 0.1 * np.linalg.norm(wanted)
    assert np.linalg.norm(codes, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.median((codes @ real.T).max(axis=1)) < 0.8


def test_packets_queue_at_the_links_rate_and_arrive_after_its_delay():
    direction, payload = Direction(bits_a_second=8000, delay=0.2), 500 - PACKET_HEADERS

    assert [direction.arrival(payload, now) for now in (10, 10.1, 20)] == pytest.approx([10.7, 11.2, 20.7])
    assert direction.carried == 1500


def test_the_link_carries_and_counts_every_byte(server):
    path = f"/v1/vocabularies/{default_vocabulary().id}"
    with throttled(server.port, bits_a_second=1e9, round_trip=0.01) as link:
        reply = httpx.get(link.url + path, trust_env=False)

    assert reply.content == default_vocabulary().to_bytes()
    assert len(path) + PACKET_HEADERS < link.up.carried < 400
    assert 1.03 < link.down.carried / len(reply.content) < 1.1
