"""Packs: a city in one file, to be searched where there is no network. docs/offline.md specifies the bytes."""
