"""From a signature and a snapshot of the index to ranked photos and a named landmark."""
