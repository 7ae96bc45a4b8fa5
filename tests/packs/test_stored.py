"""A pack that a phone holds must go on answering. `stored` has one of each format, of two drawn buildings."""

from pathlib import Path

import numpy as np
import pytest

from sightmark.geo import Position
from sightmark.packs.pack import Contents
from sightmark.photos import open_photo, read_photo
from sightmark.search.index.entry import describe_reference
from sightmark.search.index.packed import WholeQuery
from tests.engine.cities import VOCABULARY


@pytest.mark.parametrize("folder", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def test_a_stored_pack_opens_whole_and_answers(folder):
    contents = Contents((folder / "pack").read_bytes())
    city = contents.searchable(VOCABULARY)
    query = WholeQuery.of(describe_reference(open_photo(folder / "view.jpg"), VOCABULARY), VOCABULARY, None)
    match = city.answer(query, Position(10, 20), 1, 0, ["nl"]).answer.match
    assert (match.landmark, match.name, match.viewpoint) == ("town_hall", "Gebouw 2", Position(10.001, 20.002))
    assert [max(read_photo(contents.covers[each.cover]).original_size) for each in contents.landmarks] == [32, 32]
    assert city.index.codes_at(np.array([0]))[0] @ np.resize([1, -1], 384) / 384**0.5 == pytest.approx(1, abs=0.2)
