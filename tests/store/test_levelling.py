"""Photos that are askew, through the service: the answer's region, and a city of an earlier release."""

import io

import pytest
from PIL import Image

from sightmark.packing import Format
from sightmark.photos import Photo, read_photo
from sightmark.search.index.links import Links
from sightmark_server.store.files.keys import new_index_key
from tests.store.workshop import CITY, import_offers, maintain, offer, references


def turned(path, degrees):
    with Image.open(path) as image:
        sheet = Image.new("RGB", (1280, 960), "#9ab")
        sheet.paste(image, (620, 240))
    sheet.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="#9ab").save(file := io.BytesIO(), "JPEG", quality=92)
    return file.getvalue()


def test_the_region_is_where_the_landmark_lies_in_the_photo_as_it_came(service, town):
    def middle(degrees):
        _, top, _, bottom = service.searches.by_photo(
            CITY, read_photo(turned(town.views["town_hall"], degrees))
        ).match.region
        return (top + bottom) / 2

    assert middle(20) < middle(0) - 0.07 < middle(-20) - 0.14


def test_an_earlier_releases_photos_are_levelled_by_themselves(service, town, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Photo, "roll", 0)
        (path := tmp_path / "askew.jpg").write_bytes(turned(town.unknown, 25))
        import_offers(service, [offer(path, "greenhouse")])
    before_overlays = {
        name: value for name, value in vars(Links.empty()).items() if name not in ("rates", "overlaid", "overlays")
    }
    with service._stores.edit(CITY) as edit:
        edit.files.write(file := new_index_key("links"), Format("links", b"SMli", 1, 2**20).pack(before_overlays))
        with edit.commit() as change:
            change.set_links(file)

    def rolls():
        index = service._stores.snapshots.latest(CITY).index
        return sorted(index.photo_at(number).entry.roll for number in index.labelled)

    assert not any(rolls())
    maintain(service)
    assert rolls() == [pytest.approx(-25, abs=2)] + [0] * len(references(town))
    assert service.searches.by_photo(CITY, read_photo(turned(town.unknown, 0))).match.landmark == "greenhouse"
