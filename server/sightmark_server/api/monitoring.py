"""Prometheus metrics and the request log. Neither sees a query string, a header or a client's address."""

import logging
import os
import time
from urllib.parse import quote

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"  # set when several workers add up their figures
BY_OPERATOR = "sightmark.by_operator"  # marks the scope of a request that showed the token
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    """Every label takes its values from a fixed set: a route's name, a status, an outcome."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.requests = Counter("sightmark_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "sightmark_request_seconds", "Time to answer a request.", ["route"], buckets=_SECONDS, registry=registry
        )
        self.searches = Counter("sightmark_searches", "Searches, named or not known.", ["outcome"], registry=registry)
        ProcessCollector(registry=registry)

    def exposition(self) -> bytes:
        if SHARED_FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        of_all_workers = CollectorRegistry()
        MultiProcessCollector(of_all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(of_all_workers)


class Monitor:
    """Counts and times every request, and logs the changes that the operator makes."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status = 500
        started = time.perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            route = getattr(scope.get("route"), "name", "none")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            if scope["method"] not in ("GET", "HEAD") and scope.get(BY_OPERATOR):
                log.info("%s %s %d", scope["method"], quote(scope["path"], safe="/%"), status)
