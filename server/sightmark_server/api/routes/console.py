"""Serves the console."""

from fastapi import APIRouter, Request, Response
from starlette.responses import RedirectResponse

from sightmark_server.api.caching import tagged_by_content
from sightmark_server.api.web.files import file_named, page_headers

_HEADERS = page_headers("script-src 'self'", "style-src 'self'", "trusted-types 'none'")

router = APIRouter(include_in_schema=False)


@router.get("/")
def console(request: Request) -> Response:
    return _file(request, "console/index.html")


@router.get("/console/{name:path}")
def console_file(request: Request, name: str) -> Response:
    return _file(request, f"console/{name}")


@router.get("/common/{name}")
def common_file(request: Request, name: str) -> Response:
    return _file(request, f"common/{name}")


@router.get("/docs")
async def api_reference() -> RedirectResponse:
    """FastAPI's own page here would load its scripts from another site."""
    return RedirectResponse("./#/api")


def _file(request: Request, name: str) -> Response:
    return tagged_by_content(request, *file_named(name), headers=_HEADERS)
