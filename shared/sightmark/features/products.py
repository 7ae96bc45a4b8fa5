"""Large matrix products. Android's numpy has no BLAS, and takes twenty times as long over one as OpenCV does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import cv2
import numpy as np

from sightmark.arrays import Floats

_BY_BLAS = ContextVar("by_blas", default=bool(np.show_config("dicts")["Build Dependencies"]["blas"].get("found")))


@contextmanager
def without_blas() -> Iterator[None]:
    """Its idle threads spin, and so take a core from other work."""
    before = _BY_BLAS.set(False)
    try:
        yield
    finally:
        _BY_BLAS.reset(before)


class Product:
    """Multiplies by one matrix, from any thread. All are of 32-bit floats."""

    def __init__(self, right: Floats, *, rows: int) -> None:
        """OpenCV takes so many `rows` at a time, since each shape needs a network. Multiples of 12 suit it best."""
        self._right, self._rows = right, rows
        self._idle: list[cv2.dnn.Net] = []

    def __call__(self, left: Floats) -> Floats:
        if _BY_BLAS.get():
            return left @ self._right
        network, rows = self._network(), self._rows
        product = np.empty((len(left) + rows, self._right.shape[1]), np.float32)
        for start in range(0, len(left), rows):
            missing, part = start + rows - len(left), left[start : start + rows]
            network.setInput(cv2.copyMakeBorder(part, 0, missing, 0, 0, cv2.BORDER_CONSTANT) if missing > 0 else part)
            product[start : start + rows] = network.forward()
        self._idle.append(network)
        return product[: len(left)]

    def _network(self) -> cv2.dnn.Net:
        """Of one layer, which has the vector code that `cv2.gemm` lacks."""
        with suppress(IndexError):
            return self._idle.pop()
        network = cv2.dnn.Net()
        network.getLayer(network.addLayerToPrev("product", "MatMul", cv2.CV_32F, {})).blobs = [self._right]
        return network
