"""Photos and index files, in a folder or a bucket."""
