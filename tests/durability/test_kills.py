"""`kill -9` at random points of import, edit and boost. SIGHTMARK_TEST_KILLS sets how many times."""

import os
import random
import signal
import time
from contextlib import contextmanager, suppress
from itertools import pairwise

import pytest

from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.durability.working_day import plan, run, state_of
from tests.store.workshop import CITY, answers, import_offers, offer, references
from tests.support.forking import FORKS

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("SIGHTMARK_TEST_KILLS", "7"))


@contextmanager
def working(settings, steps):
    """A process that takes the steps, and the pipe of its acknowledgements."""
    ours, theirs = FORKS.Pipe()
    process = FORKS.Process(target=run, args=(settings, [step for step, _ in steps], theirs))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        ours.close()


@pytest.fixture(scope="module")
def offers(town):
    return [offer(path) for path in references(town)[:12]]


@pytest.fixture(scope="module")
def durations(offers, tmp_path_factory):
    """How long each step takes here, so that kills can fall evenly within it."""
    steps, times = plan(offers), []
    with working(Settings(data=tmp_path_factory.mktemp("rehearsal")), steps) as (_, pipe):
        for _ in range(len(steps) + 1):
            pipe.recv()
            times.append(time.monotonic())
    return [end - start for start, end in pairwise(times)]


@pytest.mark.parametrize("seed", range(KILLS))
def test_every_acknowledged_change_is_there_and_none_is_half_made(seed, settings, town, offers, durations):
    steps = plan(offers)
    acknowledged = 3 * seed % len(steps)  # from the very first write on; the first five reach import, edit and boost
    with working(settings, steps) as (process, pipe), suppress(EOFError):
        for _ in range(acknowledged + 1):
            pipe.recv()
        time.sleep(random.Random(seed).uniform(0, durations[acknowledged]))
        process.kill()
        while True:
            pipe.recv()
            acknowledged += 1
    assert process.exitcode == -signal.SIGKILL

    states = [None] + [state for _, state in steps]
    with Service(settings) as service:
        state = state_of(service)
        assert state in states[acknowledged : acknowledged + 2]
        if state:
            found = {(ref.photo, ref.landmark) for _, refs in answers(service, town) for ref in refs}
            assert found == {(photo.id, photo.landmark) for photo in service.photos.page(CITY).items}
        assert service.check().findings == []
        import_offers(service, offers)
        assert offers[1].extracted.digest in state_of(service)[offers[1].landmark][1]
