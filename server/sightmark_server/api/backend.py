"""What the routes work with."""

from sightmark_server.api.body_buffer import BodyBuffer
from sightmark_server.api.browsers import Hosts
from sightmark_server.api.buckets import Buckets
from sightmark_server.api.executors import Executor
from sightmark_server.api.monitoring import Metrics
from sightmark_server.cores import core_count, limit_threads, reuse_freed_memory
from sightmark_server.service.service import Service
from sightmark_server.settings import Settings


class Backend:
    """The service, and the threads that call it. Light calls need no executor: FastAPI runs a plain `def` in a pool."""

    def __init__(self, settings: Settings, *, pin: str | None, listening: str) -> None:
        self.settings = settings
        self.pin = pin
        self.listening = listening
        names, url = settings.allowed_hosts.replace(",", " ").split(), settings.public_url
        # Over HTTPS, the browser itself refuses a name that the certificate lacks.
        self.hosts = Hosts([*names, *([url.host] if url and url.host else []), *(["*"] if pin else [])])
        self.metrics = Metrics()
        self.service = Service(settings, background=True)
        reuse_freed_memory()
        self._thread_limit = limit_threads()  # the executors share out the cores, not OpenCV or BLAS
        cores = max(1, core_count() // settings.workers)
        # At least two, so that a city being opened does not hold up the others.
        self.signature_searches = Executor("searches", threads=max(2, min(cores, 4)), slots=2048)
        # Decoding one photo may take hundreds of megabytes, and should leave cores to the searches.
        heavy = max(1, min(cores // 2, 4))
        self.photo_searches = Executor("photos", threads=heavy, slots=32)
        self.uploads = Executor("uploads", threads=heavy, slots=32)
        self.packs = Executor("packs", threads=2, slots=256)
        self.boosts = Executor("boosts", threads=1, slots=8)
        self.offer_rate = Buckets(settings.offers_per_hour / 3600, settings.offers_per_hour)
        self.search_bodies = BodyBuffer(limit=settings.max_photo_bytes, capacity=settings.waiting_bytes)
        self.upload_bodies = BodyBuffer(limit=settings.max_photo_bytes, capacity=settings.waiting_bytes)

    def close(self) -> None:
        for executor in (self.signature_searches, self.photo_searches, self.uploads, self.packs, self.boosts):
            executor.close()
        self.service.close()
        self._thread_limit.close()
