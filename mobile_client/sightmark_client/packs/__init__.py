"""Cities that are kept for use without a network: fetching, storing and searching their packs."""
