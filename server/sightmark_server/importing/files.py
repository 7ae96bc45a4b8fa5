"""Reading a photo's file without being caught out by a video, a pipe or a missing file."""

import stat
from pathlib import Path

from sightmark.errors import PhotoError, TooLargeError
from sightmark.photos import Photo, check_format, read_photo
from sightmark_server.importing import heif

MAX_FILE_BYTES = 1_500_000_000  # 200 megapixels of uncompressed 16-bit colour take 1.2 GB


def read_file(path: Path, *, most: int = -1) -> bytes:
    """The bytes of a photo, or the first `most` of them. Other files are refused by their start."""
    heif.register()
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("a folder, not a photo" if stat.S_ISDIR(status.st_mode) else "not an ordinary file")
        with path.open("rb") as file:
            check_format(file.peek())
            if status.st_size > MAX_FILE_BYTES:
                raise TooLargeError(f"the file is larger than {MAX_FILE_BYTES / 1e9} GB")
            return file.read(most)
    except OSError as error:
        raise PhotoError(f"cannot be read: {error.strerror}") from error


def open_photo(path: Path) -> Photo:
    return read_photo(read_file(path))
