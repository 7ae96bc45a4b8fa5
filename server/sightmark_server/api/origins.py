"""Lets the pages of the sites that the operator has named use the routes for clients."""

from collections.abc import Collection
from functools import cached_property
from re import Pattern

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from sightmark_server.api.access import is_for_clients
from sightmark_server.api.browsers import GUEST, is_cross_site
from sightmark_server.api.failures import unexpected

EXPOSED = (
    "Content-Range",
    "ETag",
    "Retry-After",
    "Sightmark-Also",
    "Sightmark-City",
    "Sightmark-List",
    "Sightmark-Model",
    "Sightmark-Name",
)
PREFLIGHT_SECONDS = 7200  # the longest that Chromium keeps one


class AllowedOrigins:
    """Marks such a request as a guest's, for `OwnPagesOnly`, and speaks CORS."""

    def __init__(self, app: ASGIApp, api: FastAPI, origins: Collection[str]) -> None:
        self._app = app
        self._api = api
        self._origins = origins
        self._cors = CORSMiddleware(
            ServerErrorMiddleware(app, unexpected),  # within, so that a page can read a 500 too
            allow_origins=origins,
            allow_methods=("GET", "POST"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=EXPOSED,
            max_age=PREFLIGHT_SECONDS,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._app_for(scope) if scope["type"] == "http" else self._app)(scope, receive, send)

    def _app_for(self, scope: Scope) -> ASGIApp:
        headers, method = Headers(scope=scope), scope["method"]
        wanted = headers.get("access-control-request-method") if method == "OPTIONS" else method
        if not any(wanted in methods and path.match(scope["path"]) for methods, path in self._routes):
            return self._app
        if is_cross_site(method, headers) or method == "OPTIONS":
            # A plain <img> sends no Origin. Its Referer names the page's site, and no page can name another.
            origin = headers.get("origin") or "/".join(headers.get("referer", "").split("/", 3)[:3])
            if origin not in self._origins:
                return self._app
            scope[GUEST] = True
        return self._cors

    @cached_property
    def _routes(self) -> list[tuple[Collection[str], Pattern[str]]]:
        routes = iter_route_contexts(self._api.routes)
        return [(route.methods or (), route.path_regex) for route in routes if is_for_clients(route)]
