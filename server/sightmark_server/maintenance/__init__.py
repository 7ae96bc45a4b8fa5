"""Work on stored data that no visitor waits for: merging, codes, links, check and repair, and backups."""
