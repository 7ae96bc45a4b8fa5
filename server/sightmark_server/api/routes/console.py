"""Serves the console's files, under a policy that lets them load and run nothing else."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.responses import RedirectResponse

from sightmark.errors import NotFoundError
from sightmark_server.api.caching import tagged_by_content

_FOLDER = Path(__file__).parents[2] / "web" / "console"
# Stated here because a system's own table may call JavaScript plain text, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data: blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
def console(request: Request) -> Response:
    return console_file(request, "index.html")


@router.get("/console/{name:path}")
def console_file(request: Request, name: str) -> Response:
    if (path := _FILES.get(name)) is None:
        raise NotFoundError("the console has no such file")
    return tagged_by_content(request, path.read_bytes(), _MEDIA_TYPES[path.suffix], headers=_HEADERS)


@router.get("/docs")
async def api_reference() -> RedirectResponse:
    """FastAPI's own page here would load its scripts from another site."""
    return RedirectResponse("./#/api")
