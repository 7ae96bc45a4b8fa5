"""What the routes work with."""

import os

from sightmark_server.api.lanes import Lane
from sightmark_server.api.monitoring import Metrics
from sightmark_server.service.service import Service
from sightmark_server.settings import Settings


class Backend:
    """The service, and the threads that call it. Light calls need no lane: FastAPI runs a plain `def` in a pool."""

    def __init__(self, settings: Settings, *, pin: str | None) -> None:
        self.settings = settings
        self.pin = pin
        self.metrics = Metrics()
        self.service = Service(settings, background=True)
        cores = max(1, (os.cpu_count() or 1) // settings.workers)
        # At least two, so that a city being opened does not hold up the others.
        self.signature_searches = Lane("searches", threads=max(2, min(cores, 4)), places=2048)
        # Decoding one photo may take a gigabyte, and should leave cores to the searches.
        heavy = max(1, min(cores // 2, 4))
        self.photo_searches = Lane("photos", threads=heavy, places=32)
        self.uploads = Lane("uploads", threads=heavy, places=32)
        self.boosts = Lane("boosts", threads=1, places=8)

    def close(self) -> None:
        for lane in (self.signature_searches, self.photo_searches, self.uploads, self.boosts):
            lane.close()
        self.service.close()
