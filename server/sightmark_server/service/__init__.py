"""Everything that the server does. HTTP routes and commands are thin layers over `Service`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sightmark_server.service.service import Service

__all__ = ["Service"]


def __getattr__(name: str) -> object:
    # On demand, so that import workers and `--help` can use the light modules here without loading SQLAlchemy.
    if name != "Service":
        raise AttributeError(name)
    from sightmark_server.service.service import Service

    return Service
