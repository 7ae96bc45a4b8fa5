"""Serves the console's files, under a policy that lets them load and run nothing else."""

from pathlib import Path

from fastapi import APIRouter
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, RedirectResponse

_FOLDER = Path(__file__).with_name("static")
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
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def console() -> FileResponse:
    return await console_file("index.html")


@router.get("/console/{name:path}")
async def console_file(name: str) -> FileResponse:
    if (path := _FILES.get(name)) is None:
        raise HTTPException(404, "the console has no such file")
    return FileResponse(path, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])


@router.get("/docs")
async def api_reference() -> RedirectResponse:
    """FastAPI's own page here would load its scripts from another site."""
    return RedirectResponse("./#/api")
