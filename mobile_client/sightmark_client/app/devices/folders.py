"""What the desktop's file dialog lists, and reading the file that was chosen."""

from dataclasses import dataclass
from pathlib import Path

from sightmark_client.app.devices.device import Shot, Source
from sightmark_client.app.words import WordedPhotoError, amount, cause_of, say

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff"}
MAX_FILE_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Listing:
    folders: tuple[Path, ...] = ()
    photos: tuple[Path, ...] = ()
    problem: str = ""


def list_folder(folder: Path) -> Listing:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name.casefold())
        visible = [path for path in paths if not path.name.startswith(".")]
        photos = tuple(path for path in visible if path.suffix.lower() in PHOTO_SUFFIXES and path.is_file())
        return Listing(tuple(path for path in visible if path.is_dir()), photos)
    except OSError as error:
        return Listing(problem=say("error_folder", cause=cause_of(error)))


def typed_path(text: str) -> Path:
    """A path as it is typed or pasted, perhaps in quotes."""
    path = Path(text.strip(" '\""))
    return Path.home().joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path


def shot_of(path: Path, source: Source = Source.GALLERY) -> Shot:
    return Shot(source, lambda: read_file(path))


def read_file(path: Path) -> bytes:
    """Anything can be dropped on a window, so a folder or a film is refused before it is read."""
    if not path.is_file():
        raise WordedPhotoError(say("not_a_file", name=path.name))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise WordedPhotoError(say("file_too_large", name=path.name, size=amount("megabytes", MAX_FILE_BYTES >> 20)))
    return path.read_bytes()
