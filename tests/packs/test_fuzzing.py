"""Whatever bytes are read as a pack, they are refused with a FormatError or can be searched."""

import random
from collections import Counter

import numpy as np
import pytest

from sightmark.errors import FormatError, MismatchError
from sightmark.geo import Fix
from sightmark.packs.container import Kind, assemble, read_parts, sound_parts
from sightmark.packs.pack import Contents
from sightmark.search.index.packed import WholeQuery
from tests.core.test_fuzzing import memory_below, mutants
from tests.engine.cities import VOCABULARY, random_entry


@pytest.fixture(scope="module")
def parts(town_pack):
    """A small pack's: one reference has a code, and one no keypoints."""
    whole = list(read_parts(town_pack))
    first, second, third, *_ = (part for kind, part in whole if kind == Kind.REFERENCE)
    references = first[:213], second[:32] + b"\1" + bytes(range(192)) + second[33:153], third[:33]
    texts = [(kind, part[:40] if kind == Kind.COVER else part) for kind, part in whole if kind != Kind.REFERENCE]
    return [*texts, *((Kind.REFERENCE, each) for each in references)]


def test_a_damaged_pack_is_refused_and_only_its_sound_parts_are_saved(parts):
    pack = assemble(parts, district=False)
    assert Contents(pack).landmarks
    with memory_below(5_000_000):
        for data in mutants([pack], 600):
            with pytest.raises(FormatError):
                Contents(data)
            assert sound_parts(data).items() <= sound_parts(pack).items()


def test_a_damaged_pack_with_repaired_checksums_is_refused_or_sound(parts, town):
    rng, outcomes = random.Random(0), Counter()
    query = WholeQuery.of(random_entry(0, 40), VOCABULARY, None)
    for at in 0, 1, len(parts) - 4, *range(len(parts) - 3, len(parts)):
        for part in mutants([parts[at][1]], 120):
            kind = parts[at][0] if rng.random() < 0.9 else rng.randrange(6)
            try:
                city = Contents(assemble([*parts[:at], (kind, part), *parts[at + 1 :]], district=False)).searchable(
                    VOCABULARY
                )
            except (FormatError, MismatchError):
                outcomes["refused"] += 1
                continue
            answer = city.answer(query, Fix(town.centre), 5, 5, ["nl"]).answer
            assert answer.match is None and np.isfinite([each.confidence for each in answer.candidates]).all()
            outcomes["sound"] += 1
    assert min(outcomes.values()) > 80 and len(outcomes) == 2


def test_parts_of_a_later_kind_are_passed_over(parts):
    assert len(Contents(assemble([*parts, (200, b"news")], district=False)).landmarks) == 6
