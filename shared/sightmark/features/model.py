"""The learned model: a photo becomes one vector, and photos of one landmark get vectors that point the same way.

The network is an ONNX file that the server prepares (`sightmark_server.model`).
"""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image

from sightmark.arrays import Floats, Pixels
from sightmark.errors import FormatError, NotFoundError
from sightmark.features.float_network import FloatNetwork
from sightmark.features.products import without_blas
from sightmark.packing import tag_of
from sightmark.photos import Photo

DIMENSIONS = 384  # of the vector
INPUT_SIDE = 196  # 14 x 14 patches: few enough to leave time for SIFT
CROP = 0.9  # of the short side; the edges of a photo mostly show sky, street and the buildings next door
# These names carry the format's version, so that a file made for other input or output is refused.
INPUT_NAME = "sightmark_pixels_1"
OUTPUT_NAME = "sightmark_vector_1"

Network: TypeAlias = Callable[[Floats], Floats]


class Model:
    """A loaded model file. Any number of threads may describe photos at once."""

    def __init__(self, data: bytes, runtime: Callable[[bytes], Network] | None = None) -> None:
        """`runtime` is by default the fastest that is installed."""
        if OUTPUT_NAME.encode() not in data:
            raise FormatError("This is not a model file for this version of Sightmark. Install the model again.")
        self.id = hashlib.sha256(data).hexdigest()
        self.tag = tag_of(self.id)
        runtime = runtime or _fastest_network()
        try:
            self._network = runtime(data)
        except MemoryError:
            raise
        except Exception as error:  # the runtimes' errors have no common base
            raise FormatError("The model file is truncated or corrupted. Install the model again.") from error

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
        vector = self._network(pixels[None]).reshape(DIMENSIONS)
        return vector / np.linalg.norm(vector)


@contextmanager
def describing(photo: Photo, model: Model | None) -> Iterator[Callable[[], Floats | None]]:
    """A function that gives the vector. Where OpenCV may use several cores, another one works on it meanwhile."""
    if model is None or cv2.getNumThreads() <= 1:
        yield lambda: model.describe(photo) if model else None
        return
    _ = photo.levelled  # before both threads ask for it, or each would level the photo
    with ThreadPoolExecutor(1) as pool, without_blas():
        yield pool.submit(model.describe, photo).result


def central_square(rgb: Pixels) -> Pixels:
    """What the network sees of a photo: (INPUT_SIDE, INPUT_SIDE, 3)."""
    height, width = rgb.shape[:2]
    side = CROP * min(width, height)
    box = ((width - side) / 2, (height - side) / 2, (width + side) / 2, (height + side) / 2)
    return np.asarray(Image.fromarray(rgb).resize((INPUT_SIDE, INPUT_SIDE), Image.Resampling.BICUBIC, box))


def _fastest_network() -> Callable[[bytes], Network]:
    try:
        from sightmark.features.integer_network import IntegerNetwork
    except ImportError:  # as on a phone
        return FloatNetwork
    return IntegerNetwork
