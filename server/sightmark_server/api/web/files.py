"""The pages' files, and the policy that lets a page load and run nothing else."""

from functools import cache
from pathlib import Path, PurePosixPath

from sightmark.errors import NotFoundError
from sightmark_server.api.web import brand

_FOLDER = Path(__file__).parents[2] / "web"
# Stated here because a system's own table may call JavaScript plain text, which browsers refuse to run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
_POLICY = (
    "default-src 'none'",
    "connect-src 'self'",
    "img-src 'self' data: blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
NO_MARKUP = "require-trusted-types-for 'script'"  # so that no script can write text into a page as HTML
NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


@cache
def files() -> dict[str, bytes]:
    """By their paths under web/. They are read once, so an upgrade on disk cannot mix two versions."""
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES)
    found = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    return found | {
        "common/common.css": brand.palette_css().encode() + found["common/common.css"],
        "common/logo.svg": brand.logo_svg().encode(),
        "common/logo.png": brand.logo_png(),
    }


def file_named(name: str) -> tuple[bytes, str]:
    """Its content and its media type."""
    if name not in files():
        raise NotFoundError("there is no such file")
    return files()[name], _MEDIA_TYPES[PurePosixPath(name).suffix]


def page_headers(*directives: str) -> dict[str, str]:
    policy = "; ".join((*_POLICY, *directives))
    return {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin", **NO_SNIFFING}
