"""Which segments merge, and what happens to edits made meanwhile."""

from itertools import groupby

from hypothesis import given, settings
from hypothesis import strategies as st

from sightmark.geo import Position
from sightmark.search.index.segment import MAX_PHOTOS
from sightmark_server.index.segment import LeanOptions
from sightmark_server.maintenance.merging import Tier, choose_merge
from sightmark_server.store.stores import Edit
from tests.store.workshop import CITY, answers, maintain


def merged(sizes):
    """The sizes once no merge is left to do, and the number of rows that were written."""
    written = 0
    while chosen := choose_merge([Tier(size, worn=False) for size in sizes]):
        total = sum(sizes[i] for i in chosen)
        sizes, written = [size for i, size in enumerate(sizes) if i not in chosen] + [total], written + total
    return sizes, written


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 99) | st.integers(1, MAX_PHOTOS), max_size=60))
def test_merging_ends_with_few_small_segments_and_none_too_large(sizes):
    after, _ = merged(sizes)
    assert sum(after) == sum(sizes)
    assert max(after, default=0) <= MAX_PHOTOS
    assert sum(size <= MAX_PHOTOS // 2 for size in after) <= 8


def test_adding_one_by_one_rewrites_each_row_only_a_few_times():
    sizes, total = [], 0
    for _ in range(5000):
        sizes, written = merged([*sizes, 1])
        total += written
    assert total < 20 * 5000
    assert merged([600, 1]) == ([600, 1], 0)


def test_edits_during_a_merge_survive_it(service, town, views, monkeypatch):
    added = [service.photos.add(CITY, landmark, view.read_bytes()).photo for landmark, view in views]
    old, moved = service.photos.page(CITY, limit=2).items
    write = Edit.write_segment

    def write_and_edit(edit, photos):
        monkeypatch.undo()
        segment = write(edit, photos)
        service.photos.delete(CITY, old.id)
        service.photos.delete(CITY, added[0].id)  # the only row of its segment
        service.photos.move(CITY, moved.id, None)
        return segment

    monkeypatch.setattr(Edit, "write_segment", write_and_edit)
    maintain(service)
    seen = {(reference.photo, reference.landmark) for _, found in answers(service, town) for reference in found}
    assert seen == {(photo.id, photo.landmark) for photo in service.photos.page(CITY).items}
    assert (moved.id, None) in seen
    assert not {old.id, added[0].id} & {photo for photo, _ in seen}
    assert service.check().findings == []


def test_a_large_segment_holds_its_photos_by_where_their_landmarks_stand(service, town, views, monkeypatch):
    monkeypatch.setattr(LeanOptions, "photos", 4)
    landmarks = [each.id for each in service.landmarks.page(CITY).items]
    for step, landmark in enumerate(landmarks):
        service.landmarks.edit(CITY, landmark, position=Position(10, 20 - step / 1000))
    for landmark, view in views:
        service.photos.add(CITY, landmark, view.read_bytes())
    maintain(service)
    snapshot = service._stores.snapshots.latest(CITY)
    [segment] = snapshot.index.segments
    held = [snapshot.labels[key].id for key, _ in groupby(segment.landmark_ids.tolist()) if key]
    assert held == landmarks[::-1]
    assert service.check().findings == []
