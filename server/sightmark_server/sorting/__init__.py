"""From a heap of photos to folders that are ready to import."""
