from sightmark.photos import open_photo, read_file

__all__ = ["open_photo", "read_file"]
