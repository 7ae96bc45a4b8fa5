"""A webcam, read on its own thread for as long as its page is open."""

import threading

import cv2
import numpy as np

from sightmark.arrays import Pixels
from sightmark_client.app.devices.device import Shot, Source


class Webcam:
    """`frame` is the latest picture in RGB; `failed` says that there will be no more."""

    def __init__(self, source: int | str) -> None:
        self.frame: Pixels | None = None
        self.failed = False
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(source,))
        self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def shot(self) -> Shot | None:
        if (frame := self.frame) is None:
            return None
        return Shot(Source.CAMERA, lambda: cv2.imencode(".jpg", cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))[1].tobytes())

    def _watch(self, source: int | str) -> None:
        capture = cv2.VideoCapture(source)
        try:
            while not self._closed.wait(1 / 30) and threading.main_thread().is_alive():
                grabbed, bgr = capture.read()
                if not grabbed:
                    self.frame, self.failed = None, True
                    return
                self.frame = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        finally:
            capture.release()
