"""What the server keeps of photos in order to search them: immutable files, and snapshots of them."""
