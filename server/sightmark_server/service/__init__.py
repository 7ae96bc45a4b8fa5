"""Everything that the server does. HTTP routes, commands and the library are thin layers over `Service`."""

from sightmark_server.service.service import Service

__all__ = ["Service"]
