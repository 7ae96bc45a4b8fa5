"""Photos that visitors offer, from the quota to the operator's decision."""

import io

import pytest
from PIL import Image

from sightmark.errors import ConflictError, DamageError, InputError, NotFoundError, QuotaError, TooLittleDetailError
from sightmark.geo import Position
from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from sightmark_server.store.catalogue.tables import offers
from tests.store.workshop import CITY, named, rows_in, signature, taken_at


def offered(service, path, name="", data=None):
    """The offer, after a search with the same photo."""
    service.cities.edit(CITY, takes_offers=True)
    query = service.searches.by_signature(CITY, signature(path)).query
    service.offers.add(CITY, query, data or path.read_bytes(), name)
    return service.offers.page(CITY).items[-1]


def test_an_offered_photo_has_no_metadata_and_counts_only_once_accepted(service, town):
    before = service.cities.get(CITY)
    offer = offered(service, town.unknown, " Palm  House ", taken_at(town.unknown, Position(35.0123, -40.0123)))
    with Image.open(io.BytesIO(service.offers.picture(CITY, offer.id))) as picture:
        assert ([marker for marker, _ in picture.applist], max(picture.size) <= 640) == (["APP0"], True)
    assert (offer.name, offer.landmark, offer.position) == ("Palm House", None, None)
    assert (named(service, town.unknown), service.cities.get(CITY).photos) == (None, before.photos)

    photo = service.offers.accept(CITY, offer.id)
    landmark = service.landmarks.get(CITY, named(service, town.unknown))
    assert (landmark.id, landmark.name, landmark.cover, landmark.position) == (
        "Palm House",
        "Palm House",
        photo.id,
        None,
    )
    for decide in (service.offers.accept, service.offers.decline):
        with pytest.raises(NotFoundError, match="accepted or declined"):
            decide(CITY, offer.id)


def test_a_name_finds_its_landmark_in_any_language_and_never_takes_anothers_id(service, town, views):
    (first, view), (second, other_view) = views[:2]
    service.landmarks.edit(CITY, first, name="Renamed", names={"fr": "Hôtel Dieu"})
    translated, nameless, old_name = (
        offered(service, view, "hotel dieu"),
        offered(service, other_view),
        offered(service, town.unknown, first),
    )
    with pytest.raises(InputError, match="no name"):
        service.offers.accept(CITY, nameless.id)
    with pytest.raises(NotFoundError, match="typo"):
        service.offers.accept(CITY, nameless.id, landmark="typo")
    assert translated.landmark == service.offers.accept(CITY, translated.id).landmark == first
    assert nameless.guess == service.offers.accept(CITY, nameless.id, landmark=second).landmark == second
    assert service.offers.accept(CITY, old_name.id).landmark == f"{first} 2"


def test_offers_are_off_at_first_and_then_limited(service, settings, town, views):
    first, second = (service.searches.by_signature(CITY, signature(town.unknown)).query for _ in range(2))
    photo, blank = town.unknown.read_bytes(), io.BytesIO()
    Image.new("RGB", (64, 64)).save(blank, "PNG")
    with Service(settings.model_copy(update={"offers_waiting": 1})) as limited:
        with pytest.raises(ConflictError, match="takes no photos"):
            limited.offers.add(CITY, first, photo)
        limited.cities.edit(CITY, takes_offers=True)
        for _ in range(2):  # as after a lost reply
            limited.offers.add(CITY, first, photo)
        for query, data, name, error in [
            (first, views[0][1].read_bytes(), "", ConflictError),
            (second, photo, "", QuotaError),
            ("A" * 24, photo, "", NotFoundError),
            (second, blank.getvalue(), "", TooLittleDetailError),
            (second, photo, "a\0b", InputError),
        ]:
            with pytest.raises(error):
                limited.offers.add(CITY, query, data, name)
        [offer] = limited.offers.page(CITY).items
        limited.offers.decline(CITY, offer.id)
        limited.offers.add(CITY, second, photo)
        assert limited.offers.page(CITY).items[0].id != offer.id


def test_an_offer_is_checked_backed_up_and_deleted_with_its_city(service, settings, town, tmp_path):
    offer = offered(service, town.unknown, "Palm House")
    picture = service.offers.picture(CITY, offer.id)
    backup(settings, tmp_path / "backup")
    with service._stores.catalogue.write() as sql:
        sql.execute(offers.update().values(jpeg=picture[:-1]))
    assert [finding.problem for finding in service.check().findings] == [
        f"{CITY}: the offered photo {offer.id} is damaged: decline it"
    ]
    with pytest.raises(DamageError):
        service.offers.accept(CITY, offer.id)
    service.cities.add("other")
    with pytest.raises(NotFoundError):
        service.offers.picture("other", offer.id)
    service.cities.delete(CITY)
    assert rows_in(service, offers) == 0
    restore(settings, tmp_path / "backup", replace=True)
    assert (service.offers.page(CITY).items, service.offers.picture(CITY, offer.id)) == ([offer], picture)
