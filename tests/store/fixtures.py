"""Services for the tests of the store, of durability and of the cluster. The last of these overrides `settings`."""

import pytest

from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.store.workshop import import_offers, offer, references
from tests.support.once import made_once

__all__ = ["empty", "service", "settings", "town_backup", "views"]


@pytest.fixture
def settings(tmp_path):
    return Settings(data=tmp_path / "data")


@pytest.fixture
def empty(settings):
    with Service(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
def town_backup(town, tmp_path_factory):
    def make(home):
        with Service(Settings(data=home / "data")) as opened:
            import_offers(opened, [offer(path) for path in references(town)])
            backup(opened.settings, home / "backup")

    return made_once(tmp_path_factory, "town-backup", make) / "backup"


@pytest.fixture
def service(settings, town_backup):
    """A service of this test's own, holding the town."""
    restore(settings, town_backup)
    with Service(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
def views(town):
    """Pairs of a landmark's id and a view of it that is not among the references."""
    return list(town.views.items())
