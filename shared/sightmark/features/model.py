"""The learned model: a photo becomes one vector, and photos of one landmark get vectors that point the same way.

The network is an ONNX file that the server prepares (`sightmark_server.model`) and OpenCV runs.
"""

import hashlib
import os
import queue
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from sightmark.arrays import Floats, Pixels
from sightmark.errors import FormatError, NotFoundError
from sightmark.packing import tag_of
from sightmark.photos import Photo

DIMENSIONS = 384  # of the vector
INPUT_SIDE = 196  # 14 x 14 patches: few enough to leave time for SIFT
CROP = 0.9  # of the short side; the edges of a photo mostly show sky, street and the buildings next door
MAX_NETWORKS = 8  # each holds its own copy of the weights; further threads wait their turn
# These names carry the format's version, so that a file made for other input or output is refused.
INPUT_NAME = "sightmark_pixels_1"
OUTPUT_NAME = "sightmark_vector_1"


class Model:
    """A loaded model file. Any number of threads may describe photos at once."""

    def __init__(self, data: bytes) -> None:
        self.id = hashlib.sha256(data).hexdigest()
        self.tag = tag_of(self.id)
        self._data = data
        # A network keeps its activations, so it serves one thread at a time. There is a slot for each core, filled
        # on first use; last in, first out, so that a lone caller keeps getting the same network.
        self._idle: queue.LifoQueue[cv2.dnn.Net | None] = queue.LifoQueue()
        for _ in range(1, min(os.cpu_count() or 1, MAX_NETWORKS)):
            self._idle.put(None)
        self._idle.put(_read_network(data))

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        """Read the file once: the model keeps working if the file is then replaced or removed."""
        try:
            return cls(Path(path).read_bytes())
        except FileNotFoundError:
            raise NotFoundError(f"There is no model file at {path}.") from None

    def describe(self, photo: Photo) -> Floats:
        """The photo's vector: (DIMENSIONS,), of unit length. Unrelated photos have a cosine near zero."""
        pixels = central_square(photo.levelled.rgb).astype(np.float32)
        network = self._idle.get()
        try:
            if network is None:
                network = _read_network(self._data)
            network.setInput(pixels.reshape(1, INPUT_SIDE, INPUT_SIDE, 3))
            vector: Floats = network.forward().reshape(DIMENSIONS).astype(np.float32)
            return vector / np.linalg.norm(vector)
        finally:
            self._idle.put(network)


def central_square(rgb: Pixels) -> Pixels:
    """What the network sees of a photo: (INPUT_SIDE, INPUT_SIDE, 3)."""
    height, width = rgb.shape[:2]
    side = CROP * min(width, height)
    box = ((width - side) / 2, (height - side) / 2, (width + side) / 2, (height + side) / 2)
    return np.asarray(Image.fromarray(rgb).resize((INPUT_SIDE, INPUT_SIDE), Image.Resampling.BICUBIC, box))


def _read_network(data: bytes) -> cv2.dnn.Net:
    if OUTPUT_NAME.encode() not in data:
        raise FormatError("This is not a model file for this version of Sightmark. Install the model again.")
    try:
        return cv2.dnn.readNetFromONNX(np.frombuffer(data, np.uint8))
    except cv2.error as error:
        raise FormatError("The model file is truncated or corrupted. Install the model again.") from error
