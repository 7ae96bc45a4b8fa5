"""From a signature and a city's index to ranked photos and a named landmark. Start at `search.py`."""
