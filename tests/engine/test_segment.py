import os

import numpy as np
import pytest

from sightmark.errors import NotFoundError
from sightmark.search.index.city import CityIndex
from sightmark.search.index.segment import Segment
from sightmark.search.search import search
from sightmark_server.index.blocks import BLOCK, SegmentDamageError
from sightmark_server.index.segment import LeanOptions, StoredSegment
from tests.engine.cities import MODEL_ID, VOCABULARY, code_alone, index_of, random_entry, rows_of, segment_of, view_of

ENTRIES = [random_entry(seed, 200 + seed) for seed in range(12)]
ROWS = rows_of(ENTRIES, range(1, 13))
QUERY = view_of(ENTRIES[7], np.arange(40))


def test_rows_come_back_as_they_went_in(tmp_path):
    code = np.random.default_rng(0).normal(size=384) / 384**0.5
    rows = [ROWS[0]._replace(entry=ENTRIES[0].with_code(code)), *ROWS[1:]]
    segment = segment_of(tmp_path, rows, model_id="abcd")
    read = [segment.photo(row.photo_id) for row in rows]
    for ours, theirs in zip(read, rows, strict=True):
        assert (ours[:2], ours.entry.frame) == (theirs[:2], theirs.entry.frame)
        assert ours.entry.to_record() == theirs.entry.to_record()
    assert np.allclose(read[0].entry.code, code, atol=0.002)
    assert read[1].entry.code is None
    with pytest.raises(NotFoundError):
        segment.photo(99)


def test_the_answer_does_not_depend_on_how_photos_are_split_into_segments(tmp_path):
    parts = [(segment_of(tmp_path, rows), ()) for rows in (ROWS[5:], [], ROWS[:1], ROWS[1:5])]
    split, whole = search(CityIndex(VOCABULARY, parts), QUERY, top=12), search(index_of(tmp_path, ROWS), QUERY, top=12)
    assert split.references == whole.references
    assert split.match.confidence == pytest.approx(whole.match.confidence, abs=1e-4)
    assert split.match.photo_id == whole.match.photo_id == 8


def test_a_deleted_photo_is_in_no_answer(tmp_path):
    result = search(CityIndex(VOCABULARY, [(segment_of(tmp_path, ROWS), {8})]), QUERY, top=100)
    assert {hit.photo_id for hit in result.references} == set(range(1, 13)) - {8}
    assert result.match is None


def test_a_lean_segment_is_smaller_and_still_answers(tmp_path, monkeypatch):
    full = segment_of(tmp_path, ROWS)
    monkeypatch.setattr(LeanOptions, "photos", 4)
    monkeypatch.setattr(LeanOptions, "keypoints", 100)
    index = index_of(tmp_path, ROWS)
    assert index.segments[0].path.stat().st_size < 0.8 * full.path.stat().st_size
    assert search(index, QUERY).match.photo_id == 8


def test_a_lean_segment_sifts_codes_by_their_signs_and_finds_what_a_full_one_does(tmp_path):
    rng, count = np.random.default_rng(0), LeanOptions.photos + 1
    codes = rng.normal(size=(count, 384))
    codes /= np.linalg.norm(codes, axis=1, keepdims=True)
    entries = [
        ENTRIES[number % 12].first(8).with_code(code if number % 7 else None) for number, code in enumerate(codes)
    ]
    rows = rows_of(entries, range(1, count + 1))
    lean = index_of(tmp_path, rows, model_id=MODEL_ID)
    full = CityIndex(VOCABULARY, [(Segment.of(rows, VOCABULARY, MODEL_ID), ())], model_id=MODEL_ID)
    assert 0 < len(lean.segments[0].near_codes(codes[1])) <= LeanOptions.sifted
    for number in (1, 2000, count - 1, 7):
        query = code_alone(codes[number] + 0.02 * rng.normal(size=384))
        ours, theirs = search(lean, query), search(full, query)
        assert (ours.match and ours.match.photo_id) == (theirs.match and theirs.match.photo_id)
        assert (ours.match and ours.match.photo_id) == (number + 1 if number % 7 else None)


def test_a_flipped_bit_in_any_block_is_found_and_never_changes_an_answer(tmp_path):
    sound = index_of(tmp_path, ROWS)
    expected, data = search(sound, QUERY, top=12), sound.segments[0].path.read_bytes()
    for at in [*range(5, len(data), BLOCK), *range(len(data) - 40, len(data))]:
        (path := tmp_path / f"flipped-{at}").write_bytes(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
        with pytest.raises(SegmentDamageError):
            segment = StoredSegment(path)
            assert search(CityIndex(VOCABULARY, [(segment, ())]), QUERY, top=12) == expected
            segment.verify()


@pytest.mark.parametrize("harm", ["truncate", "overwrite"])
def test_damage_to_an_open_file_is_found(tmp_path, harm):
    index = index_of(tmp_path, ROWS)
    path = index.segments[0].path
    os.utime(path, (0, 0))
    search(index, QUERY)
    with path.open("r+b") as file:
        file.truncate(100) if harm == "truncate" else file.write(bytes(64))
    with pytest.raises(SegmentDamageError) as raised:
        search(index, QUERY)
    assert raised.value.path == path
