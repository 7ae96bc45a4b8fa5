"""What the last import gave. A repeat sets only what differs from that, and so keeps the edits made since."""

from collections.abc import Mapping
from typing import Any

from sightmark.geo import Position


def news_in(fields: Mapping[str, Any], imported: Mapping[str, Any]) -> Any:
    """The fields that differ, with translations compared one by one."""
    news = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            if changed := news_in(value, imported.get(name, {})):
                news[name] = changed
        elif _as_json(value) != imported.get(name):
            news[name] = value
    return news


def noted(fields: Mapping[str, Any], imported: Mapping[str, Any]) -> dict[str, Any]:
    """`imported` after these fields have been set."""
    return dict(imported) | {
        name: noted(value, imported.get(name, {})) if isinstance(value, dict) else _as_json(value)
        for name, value in fields.items()
    }


def _as_json(value: object) -> object:
    return [value.lat, value.lon] if isinstance(value, Position) else value
