"""The tests of the embedded store once more, on PostgreSQL and S3: `settings` means those here."""

# ruff: noqa: F401, F403

import pytest

from sightmark.errors import DamageError, MismatchError
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from sightmark_server.store.files.storage import StorageError
from tests.cluster.stack import free_ports
from tests.durability.test_backup import *
from tests.durability.test_concurrency import *
from tests.durability.test_damage import test_a_check_removes_leftovers_and_nothing_else
from tests.durability.test_formats import test_a_kept_backup_restores_whole
from tests.store.test_catalogue import *
from tests.store.test_cities import *
from tests.store.test_copies import test_hiding_a_photo_hides_its_stored_copies_and_showing_shows_them
from tests.store.test_edits import *
from tests.store.test_imports import *
from tests.store.test_languages import *
from tests.store.test_merging import test_edits_during_a_merge_survive_it
from tests.store.test_misses import *
from tests.store.test_models import *
from tests.store.test_offers import *
from tests.store.test_query_log import *
from tests.store.workshop import CITY, answers, stored

pytestmark = pytest.mark.cluster


def test_a_damaged_cache_is_fetched_again_and_a_stale_one_is_trimmed(service, settings, town, tmp_path):
    right, files = answers(service, town), stored(service, "index")
    second = settings.model_copy(update={"data": tmp_path / "second"})
    with Service(second) as other:
        assert answers(other, town) == right
    [cached] = second.data.glob("cache/index/*")
    cached.write_bytes(b"rot")
    with Service(second) as other:
        with pytest.raises(DamageError):
            answers(other, town)
        assert other.check().findings == []
        assert (answers(other, town), stored(other, "index")) == (right, files)
        service.cities.delete(CITY)
        other._stores.files.unused.trim_cache()
        assert not cached.exists()


@pytest.mark.parametrize("mistyped", ["{}-typo", "s3://sightmarc"])
def test_a_mistyped_bucket_is_refused_but_can_be_restored_into(service, settings, town, town_backup, mistyped):
    right = answers(service, town)
    elsewhere = settings.model_copy(update={"storage_url": mistyped.format(settings.storage_url)})
    with pytest.raises(MismatchError, match="SIGHTMARK_STORAGE_URL"):
        Service(elsewhere)
    restore(elsewhere, town_backup, replace=True)
    with Service(elsewhere) as restored:
        assert answers(restored, town) == right


def test_a_bucket_that_holds_the_photos_is_claimed_again(service, settings):
    service._stores.storage.delete("catalogue-id")
    Service(settings).close()
    assert service._stores.storage.read("catalogue-id")


def test_a_backend_that_is_down_or_refuses_gives_a_clear_error(settings, backends):
    [closed] = free_ports(1)
    for change, cause in [
        ({"s3_endpoint": f"http://127.0.0.1:{closed}"}, "SIGHTMARK_S3_ENDPOINT"),
        ({"s3_secret_key": "not-the-secret"}, "SIGHTMARK_S3_SECRET_KEY"),
        ({"s3_access_key": "nobody"}, "SIGHTMARK_S3_ACCESS_KEY"),
        ({"storage_url": "s3://Sight_mark"}, "s3://Sight_mark: it has no such bucket"),
        ({"database_url": f"postgresql://nobody:not-the-secret@127.0.0.1:{closed}/none"}, "catalogue"),
    ]:
        with pytest.raises(StorageError, match=cause) as raised:
            Service(type(settings)(data=settings.data, **backends | change))
        assert "not-the-secret" not in str(raised.value)
