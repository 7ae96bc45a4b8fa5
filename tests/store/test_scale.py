"""The catalogue's work for one change or one snapshot does not grow with the city. It is counted in SQLite's steps."""

from sqlalchemy import event, select

from sightmark_server.service import Service
from sightmark_server.store.catalogue.tables import photos
from tests.store.workshop import CITY, named


def steps_of_a_few_edits(settings, landmark, view):
    steps = []
    with Service(settings) as service:
        engine = service._stores.catalogue.engine
        event.listen(engine, "checkout", lambda sqlite, *_: sqlite.set_progress_handler(lambda: steps.append(1), 10))
        assert named(service, view) == landmark
        photo = service.photos.add(CITY, landmark, view.read_bytes()).photo
        service.photos.move(CITY, photo.id, None)
        service.photos.delete(CITY, photo.id)
        assert named(service, view) == landmark
        service.photos.page(CITY, limit=5)
        service.landmarks.page(CITY)
    return len(steps)


def test_twenty_thousand_more_photos_cost_no_more(service, settings, views):
    small = steps_of_a_few_edits(settings, *views[0])
    with service._stores.catalogue.write() as sql:
        last = sql.execute(select(photos).order_by(photos.c.id.desc())).mappings().first()
        sql.execute(photos.insert(), [{**last, "id": 10**6 + n, "digest": f"{n:064x}"} for n in range(20_000)])
    assert 0 < steps_of_a_few_edits(settings, *views[0]) < 1.5 * small
