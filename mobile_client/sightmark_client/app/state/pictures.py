"""Pictures for the screen, loaded off the UI thread when they are first wanted."""

import threading
from collections.abc import Callable
from pathlib import Path

from sightmark.photos import Photo, read_photo
from sightmark_client.app.devices.folders import read_file
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.files import write_atomically

SMALL_SIDE = 256


class Pictures:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._photos: dict[tuple[Path, int], Photo | None] = {}
        self._jobs: list[Job] = []
        self._disk, self._network = threading.Lock(), threading.Lock()

    def get(self, path: Path, *, side: int = SMALL_SIDE, fetch: Callable[[], bytes] | None = None) -> Photo | None:
        """The picture, or None until it is loaded or if it cannot be. A missing file is filled from `fetch`."""
        key = (path, side)
        if key not in self._photos:
            self._photos[key] = None
            download = None if path.exists() else fetch

            def load(job: Job) -> Photo:
                data = download() if download else read_file(path)
                photo = read_photo(data, side=side)
                job.check()
                if download:
                    write_atomically(path, data)
                return photo

            def loaded(photo: Photo) -> None:
                self._photos[key] = photo

            in_turn = self._network if download else self._disk
            self._jobs.append(self._workers.start(load, loaded, lambda _error: None, in_turn=in_turn))
        return self._photos[key]

    def forget(self) -> None:
        """When the page changes. This bounds the memory, and lets a picture that failed be tried again."""
        for job in self._jobs:
            job.cancel()
        self._jobs.clear()
        self._photos.clear()
