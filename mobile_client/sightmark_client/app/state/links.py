"""The only links that the app opens: to the web, and to a map."""

from urllib.parse import quote

import httpx

from sightmark.geo import Position


def web_link(text: str) -> str | None:
    """The server's link, percent-encoded, or None if it leads anywhere but to the web."""
    try:
        url = httpx.URL(text.strip())
        return str(url) if url.scheme in ("http", "https") and url.host else None
    except (httpx.InvalidURL, ValueError):
        return None


def map_link(position: Position, name: str, *, for_map_app: bool) -> str:
    """It holds the landmark's position, never the user's."""
    lat, lon = f"{position.lat:.6f}", f"{position.lon:.6f}"
    if for_map_app:
        return f"geo:{lat},{lon}?q={lat},{lon}({quote(name, safe='', errors='replace')})"
    return f"https://www.openstreetmap.org/?mlat={lat}&mlon={lon}#map=18/{lat}/{lon}"
