"""`kill -9` at random points of import, edit and boost. SIGHTMARK_TEST_KILLS sets how many times."""

import os
import pickle
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise

import pytest

from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.durability.working_day import plan, state_of
from tests.store.workshop import CITY, answers, import_offers, offer, references

KILLS = int(os.environ.get("SIGHTMARK_TEST_KILLS", "5"))


@contextmanager
def working(settings, steps, scratch, root):
    (orders := scratch / "orders").write_bytes(pickle.dumps((settings, [step for step, _ in steps])))
    command = [sys.executable, "-m", "tests.durability.working_day", orders]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def offers(town):
    return [offer(path) for path in references(town)[:12]]


@pytest.fixture(scope="module")
def durations(offers, tmp_path_factory, pytestconfig):
    """How long each step takes here, so that kills can fall evenly within it."""
    scratch, steps = tmp_path_factory.mktemp("rehearsal"), plan(offers)
    with working(Settings(data=scratch / "data"), steps, scratch, pytestconfig.rootpath) as process:
        times = [time.monotonic() for _ in range(len(steps) + 1) if process.stdout.readline()]
    assert len(times) == len(steps) + 1
    return [end - start for start, end in pairwise(times)]


@pytest.mark.parametrize("seed", range(KILLS))
def test_every_acknowledged_change_is_there_and_none_is_half_made(
    seed, settings, town, offers, durations, tmp_path, pytestconfig
):
    steps = plan(offers)
    target = 3 * seed % len(steps)  # every step in turn, starting with the very first write
    with working(settings, steps, tmp_path, pytestconfig.rootpath) as process:
        for _ in range(target + 1):
            assert process.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, durations[target]))
        process.kill()
        acknowledged = target + len(process.stdout.readlines())
    assert process.returncode == -signal.SIGKILL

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
