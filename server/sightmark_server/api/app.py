"""The ASGI app, put together."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware

from sightmark_server.api.backend import Backend
from sightmark_server.api.bodies import AssumeJson, BodyLimit
from sightmark_server.api.browsers import OwnPagesOnly
from sightmark_server.api.buckets import Buckets
from sightmark_server.api.caching import BYTES
from sightmark_server.api.failures import answer_failures, documented
from sightmark_server.api.monitoring import Monitor
from sightmark_server.api.origins import AllowedOrigins
from sightmark_server.api.parameters import RawPaths
from sightmark_server.api.rate import RateLimit
from sightmark_server.api.reference import DESCRIPTION, for_people
from sightmark_server.api.routes import (
    arrival,
    cities,
    console,
    guide,
    landmarks,
    offers,
    photos,
    queries,
    search,
    server,
)
from sightmark_server.index.compiler import warm_up
from sightmark_server.settings import Settings

# A search gives up the GIL in each compiled loop. Beside boosting, it would wait Python's usual 5 ms each time.
SWITCH_INTERVAL_S = 0.0005


def create_app(settings: Settings, *, pin: str | None = None, listening: str = "127.0.0.1") -> FastAPI:
    """Open the data and make the app, which closes it on shutdown.

    `pin` is the hash of the server's certificate, and `listening` the address that it is bound to.
    """
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    backend = Backend(settings, pin=pin, listening=listening)
    warm_up()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        gc.freeze()  # or each full collection would stop all searches to walk the libraries' objects
        yield
        backend.close()

    app = FastAPI(
        title="Sightmark",
        version=version("sightmark"),
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=documented(401, 403, 422, 429, 503),
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
        # OpenTelemetry's spans would carry query strings, and with them positions.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.backend = backend
    app.user_middleware = _middleware(app, backend)
    answer_failures(app)
    for module in (
        search,
        arrival,
        cities,
        landmarks,
        photos,
        queries,
        offers,
        server,
        guide,
        console,
    ):  # busiest first
        app.include_router(module.router)
    app.openapi = cache(lambda: for_people(FastAPI.openapi(app)))  # type: ignore[method-assign]
    return app


def _middleware(app: FastAPI, backend: Backend) -> list[Middleware]:
    """From the outside in."""
    settings = backend.settings
    buckets = Buckets(settings.rate_limit, settings.rate_burst)
    return [
        Middleware(RawPaths),
        Middleware(Monitor, backend.metrics),
        *([Middleware(AllowedOrigins, app, settings.allowed_origins)] if settings.allowed_origins else []),
        Middleware(OwnPagesOnly, backend.hosts),
        *([Middleware(RateLimit, buckets, backend.service.access)] if settings.rate_limit else []),
        Middleware(BodyLimit),
        Middleware(AssumeJson),
        Middleware(GZipMiddleware, minimum_size=300, compresslevel=6, exclude_content_types=(BYTES, "image/jpeg")),
    ]
