"""Damaged files are detected and rebuilt, and never give a wrong answer."""

import pytest

from sightmark.errors import DamageError
from sightmark_server.service import Service
from sightmark_server.store.catalogue.tables import word_lists
from tests.store.workshop import CITY, answers, eventually, named, offer, references, stored

pytestmark = pytest.mark.slow


def flipped(share):
    def flip(data):
        at = min(int(share * len(data)), len(data) - 1)
        return data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]

    return flip


HARM = {
    "missing": None,
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "first-bit": flipped(0),
    "middle-bit": flipped(0.5),
    "last-bit": flipped(1),
}


def harm(service, key, how):
    path = service.settings.data / "files" / key
    path.write_bytes(HARM[how](path.read_bytes())) if HARM[how] else path.unlink()


def index_file(service, kind):
    [key] = [key for key in stored(service, "index") if key.endswith(kind)]
    return key


def answers_or_none(service, town):
    try:
        return answers(service, town)
    except DamageError:
        return None


@pytest.mark.parametrize("how", HARM)
@pytest.mark.parametrize("kind", ["segment", "links"])
def test_a_check_rebuilds_a_damaged_index_file(service, settings, town, kind, how):
    right = answers(service, town)
    harm(service, index_file(service, kind), how)
    with Service(settings) as fresh:
        assert answers_or_none(fresh, town) in (None, right)
        assert [finding.repaired for finding in fresh.check().findings] == [True]
        assert answers(fresh, town) == right


def test_a_server_notices_a_file_cut_short_under_it_and_rebuilds_it(service, settings, town):
    with Service(settings, background=True) as server:
        right = answers(server, town)
        harm(server, index_file(server, "segment"), "truncated")
        server._stores.snapshots.expire()  # as the passing of a quarter of a second does
        with pytest.raises(DamageError, match="repair has begun"):
            answers(server, town)
        assert eventually(lambda: answers_or_none(server, town)) == right


def test_an_import_repairs_what_is_in_its_way(service, town, views):
    harm(service, index_file(service, "segment"), "zeroed")
    with service.imports.begin(CITY) as job:
        assert job.reuse(offer(references(town)[0]).extracted.digest) is None
        job.add([offer(town.unknown, "new")])
        job.finish()
    assert named(service, views[0][1]) == views[0][0]


def test_thumbnail_vocabulary_and_word_list_are_made_again(service, town):
    photo = service.photos.page(CITY).items[0]
    right = answers(service, town), service.pictures.thumbnail(CITY, photo.id), service.cities.word_list(CITY)
    harm(service, f"thumbnails/{photo.digest[:2]}/{photo.digest}", "middle-bit")
    harm(service, stored(service, "vocabularies")[0], "middle-bit")
    with service._stores.catalogue.write() as sql:
        sql.execute(word_lists.update().values(data=flipped(0.5)(right[2].data)))
    with pytest.raises(DamageError):
        service.cities.word_list(CITY)
    assert [finding.repaired for finding in service.check().findings] == [True] * 3
    assert (answers(service, town), service.pictures.thumbnail(CITY, photo.id), service.cities.word_list(CITY)) == right
    assert service.check().findings == []


@pytest.mark.quick
def test_a_lost_photo_is_named_does_not_stop_a_rebuild_and_can_be_put_back(service, town, views):
    photo = service.photos.page(CITY).items[0]
    harm(service, f"photos/{photo.digest[:2]}/{photo.digest}", "middle-bit")
    harm(service, index_file(service, "segment"), "zeroed")
    [lost] = [finding.problem for finding in service.check().findings if not finding.repaired]
    assert photo.name in lost
    assert photo.landmark in lost
    assert named(service, views[-1][1]) == views[-1][0]

    service.photos.add(CITY, photo.landmark, (town.references / photo.landmark / photo.name).read_bytes())
    assert [finding.repaired for finding in service.check().findings] == [True]
    assert photo.id in {reference.photo for _, found in answers(service, town) for reference in found}


def test_a_check_removes_leftovers_and_nothing_else(service):
    before = stored(service, "")
    for key in ("index/left.segment", "photos/00/half.part"):
        service._stores.storage.write(key, b"left behind")
    assert service.check().swept == (2, 0, 0)
    assert stored(service, "") == before
