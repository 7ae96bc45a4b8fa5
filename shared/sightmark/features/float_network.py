"""The model file in OpenCV, which a phone has. It turns the 8-bit weights into floats."""

import os
import queue

import cv2
import numpy as np

from sightmark.arrays import Floats

_MAX_COPIES = 8  # each holds its own weights; further threads wait their turn


class FloatNetwork:
    def __init__(self, data: bytes) -> None:
        self._data = data
        # A copy keeps its activations, so it serves one thread at a time. There is a slot for each core, filled
        # on first use; last in, first out, so that a lone caller keeps getting the same copy.
        self._idle: queue.LifoQueue[cv2.dnn.Net | None] = queue.LifoQueue()
        for _ in range(1, min(os.cpu_count() or 1, _MAX_COPIES)):
            self._idle.put(None)
        self._idle.put(self._read())

    def __call__(self, pixels: Floats) -> Floats:
        network = self._idle.get()
        try:
            network = network or self._read()
            network.setInput(pixels)
            return network.forward().astype(np.float32)
        finally:
            self._idle.put(network)

    def _read(self) -> cv2.dnn.Net:
        return cv2.dnn.readNetFromONNX(np.frombuffer(self._data, np.uint8))
