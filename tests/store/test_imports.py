"""What a repeated or resumed import relies on."""

from benchmarks.speed.stocking import stock
from sightmark.geo import Position
from sightmark_server.index.segment import LeanOptions
from sightmark_server.records import Standing
from tests.store.workshop import CITY, answers, import_offers, named, offer, references, stored


def test_a_repeat_changes_nothing(service, town):
    before = answers(service, town), stored(service, "index"), service.cities.word_list(CITY)
    outcomes = import_offers(service, [offer(path) for path in references(town)])
    assert {outcome.standing for outcome in outcomes} == {Standing.PRESENT}
    assert (answers(service, town), stored(service, "index"), service.cities.word_list(CITY)) == before


def test_a_repeat_keeps_deletions_and_moves(service, town):
    deleted, moved, *_, last = service.photos.page(CITY).items
    service.photos.delete(CITY, deleted.id)
    service.photos.move(CITY, moved.id, None)
    service.landmarks.delete(CITY, last.landmark)
    before = service.photos.page(CITY)
    offers = [offer(path) for path in references(town)]
    standings = [outcome.standing for outcome in import_offers(service, offers)]
    assert standings[:3] == [Standing.REMOVED, Standing.REMOVED, Standing.PRESENT]
    assert standings[-1] is Standing.LANDMARK_REMOVED
    assert service.photos.page(CITY) == before

    assert service.photos.add(CITY, deleted.landmark, offers[0].data).standing is Standing.NEW
    service.landmarks.add(CITY, last.landmark)
    assert import_offers(service, offers)[-1].standing is Standing.NEW


def test_an_edit_stands_until_the_imported_value_changes(empty):
    def run(centre, **fields):
        with empty.imports.begin(CITY, centre) as job:
            job.describe({"a": fields, "gone": {"name": "Gone"}})
        return empty.cities.get(CITY).centre, empty.landmarks.get(CITY, "a")

    first, edited, second = Position(1, 1), Position(1.01, 1), Position(1.02, 1)
    run(first, name="First", position=first)
    empty.cities.edit(CITY, centre=edited)
    empty.landmarks.edit(CITY, "a", name="Edited", position=edited)
    empty.landmarks.delete(CITY, "gone")
    centre, landmark = run(first, name="First", position=first, description="New")
    assert (centre, landmark.name, landmark.position, landmark.description) == (edited, "Edited", edited, "New")
    centre, landmark = run(second, name="Second", position=first)
    assert (centre, landmark.name, landmark.position) == (second, "Second", edited)
    assert empty.cities.get(CITY).landmarks == 1


def test_copies_within_one_batch(empty, town):
    outcomes = import_offers(empty, [offer(town.unknown, landmark) for landmark in ("a", "a", "b")])
    assert [(outcome.standing, outcome.also_under) for outcome in outcomes] == [
        (Standing.NEW, ()),
        (Standing.PRESENT, ()),
        (Standing.NEW, ("a",)),
    ]
    assert len(stored(empty, "photos")) == 1


def test_another_city_reuses_what_was_extracted(service, town):
    known = offer(references(town)[0]).extracted
    with service.imports.begin("second") as job:
        reused = job.reuse(known.digest)
        assert (reused.position, reused.thumbnail) == (known.position, known.thumbnail)
        assert reused.entry.keypoint_count == known.entry.keypoint_count
        assert job.reuse(offer(town.unknown).extracted.digest) is None


def test_an_entry_that_a_large_segment_has_cut_down_is_not_reused(empty, town, monkeypatch):
    monkeypatch.setattr(LeanOptions, "photos", 0)
    monkeypatch.setattr(LeanOptions, "keypoints", 20)
    with empty.imports.begin(CITY) as job:
        job.add([known := offer(town.unknown)])
        assert job.reuse(known.extracted.digest) is None


def test_a_resumed_import_does_the_boosting_that_was_left(empty, town):
    with empty.imports.begin(CITY) as job:
        job.add([offer(path) for path in references(town)])
    neutral = empty.cities.word_list(CITY)
    with empty.imports.begin(CITY) as job:
        assert job.finish().list_id == empty.cities.word_list(CITY).id != neutral.id
        job.add([offer(town.unknown, None)])
        assert job.finish() is None


def test_a_benchmark_s_ready_made_entries_are_searched_and_give_a_server_no_work(empty, town, views):
    paths = references(town)
    empty.cities.add(CITY)
    stock(empty, CITY, [path.parent.name for path in paths], (offer(path).extracted.entry for path in paths))
    assert empty.cities.get(CITY).photos == len(paths)
    assert named(empty, views[0][1]) == views[0][0]
    assert empty.cities_due() == []
