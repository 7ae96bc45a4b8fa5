"""Serves the console and the API page."""

from fastapi import APIRouter, Request, Response

from sightmark_server.api.caching import tagged_by_content
from sightmark_server.api.web.files import NO_MARKUP, file_named, page_headers

_OWN_CODE = "script-src 'self'", "style-src 'self'"
_HEADERS = page_headers(*_OWN_CODE, NO_MARKUP, "trusted-types 'none'")
_REFERENCE_HEADERS = page_headers(*_OWN_CODE)  # Swagger UI writes the document's Markdown as markup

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
def api_reference(request: Request) -> Response:
    """FastAPI's own page here would load the same viewer from another site."""
    return tagged_by_content(request, *file_named("reference/index.html"), headers=_REFERENCE_HEADERS)


@router.get("/reference/{name:path}")
def reference_file(request: Request, name: str) -> Response:
    return _file(request, f"reference/{name}")


def _file(request: Request, name: str) -> Response:
    return tagged_by_content(request, *file_named(name), headers=_HEADERS)
