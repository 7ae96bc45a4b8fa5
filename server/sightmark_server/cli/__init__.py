"""The `sightmark` command. Each command imports what it needs when it runs, so that the others start quickly."""

from sightmark_server.cli.entry import main

__all__ = ["main"]
