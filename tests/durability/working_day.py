"""An operator's day as steps: run as a process, to be killed, and foreseen as the states that it passes through."""

from contextlib import ExitStack

from sightmark_server.service import Service
from tests.store.workshop import CITY, maintain


def plan(offers):
    """Steps, each with the state that follows it: None, or {landmark: (name, digests)} with None for the background."""
    city, steps = {None: (None, set())}, [(("open",), None)]

    def then(*step):
        steps.append((step, {landmark: (name, set(digests)) for landmark, (name, digests) in city.items()}))

    def add(offer):
        city.setdefault(offer.landmark, (offer.landmark.replace("_", " ").title(), set()))[1].add(
            offer.extracted.digest
        )

    *imported, late = offers
    then("begin")
    for start in range(0, len(imported), 4):
        for offer in (batch := imported[start : start + 4]):
            add(offer)
        then("batch", batch)
    then("finish")
    add(late)
    then("add", late)
    first, second, third = offers[0], offers[3], offers[6]
    city[first.landmark] = "Renamed", city[first.landmark][1]
    then("rename", first.landmark, "Renamed")
    city[first.landmark][1].remove(first.extracted.digest)
    then("delete", first.extracted.digest)
    city[second.landmark][1].remove(second.extracted.digest)
    city[None][1].add(second.extracted.digest)
    then("move", second.extracted.digest)
    del city[third.landmark]
    then("demolish", third.landmark)
    then("maintain")
    then("boost")
    return [*steps, (("close down",), None)]


def state_of(service):
    if not service.cities.page().items:
        return None
    landmarks, photos = service.landmarks.page(CITY).items, service.photos.page(CITY).items
    state = {None: (None, set())} | {landmark.id: (landmark.name, set()) for landmark in landmarks}
    for photo in photos:
        state[photo.landmark][1].add(photo.digest)
    city = service.cities.get(CITY)
    assert (city.landmarks, city.photos) == (len(landmarks), len(photos))
    assert all(landmark.photos == len(state[landmark.id][1]) for landmark in landmarks)
    return state


def run(settings, steps, pipe):
    """Send a message before the first step, and one to acknowledge each. Then wait to be killed."""

    def photo(digest):
        return next(photo.id for photo in service.photos.page(CITY).items if photo.digest == digest)

    pipe.send(None)
    with ExitStack() as importing:
        for step in steps:
            match step:
                case ["open"]:
                    service = Service(settings)
                case ["begin"]:
                    job = importing.enter_context(service.imports.begin(CITY))
                case ["batch", offers]:
                    job.add(offers)
                case ["finish"]:
                    job.finish()
                    importing.close()
                case ["add", offer]:
                    service.photos.add(CITY, offer.landmark, offer.data)
                case ["rename", landmark, name]:
                    service.landmarks.edit(CITY, landmark, name=name)
                case ["delete", digest]:
                    service.photos.delete(CITY, photo(digest))
                case ["move", digest]:
                    service.photos.move(CITY, photo(digest), None)
                case ["demolish", landmark]:
                    service.landmarks.delete(CITY, landmark)
                case ["maintain"]:
                    maintain(service)
                case ["boost"]:
                    service.boost(CITY)
                case ["close down"]:
                    service.cities.delete(CITY)
            pipe.send(None)
    pipe.recv()
