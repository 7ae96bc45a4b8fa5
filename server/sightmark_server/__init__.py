"""The server, the command line and the library. `Sightmark` is the public name; the modules here are internal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sightmark_server.library import Sightmark

__all__ = ["Sightmark"]


def __getattr__(name: str) -> object:
    # On demand, so that `--help`, `query` and import workers start without the server's libraries.
    if name != "Sightmark":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sightmark_server.library import Sightmark

    return Sightmark
