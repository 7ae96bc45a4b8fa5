"""All state and decisions, in plain Python. Only the UI thread touches it; the window reads it on every frame."""
