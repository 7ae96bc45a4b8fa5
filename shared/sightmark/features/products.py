"""Large matrix products. Android's numpy has no BLAS, and takes twenty times as long over one as OpenCV does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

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


def times(right: Floats) -> Callable[[Floats], Floats]:
    """Multiplies by this matrix, on one thread at a time. All are of 32-bit floats."""
    return right.__rmatmul__ if _BY_BLAS.get() else times_by_opencv(right)


def times_by_opencv(right: Floats) -> Callable[[Floats], Floats]:
    """A network of one layer, which has the vector code that `cv2.gemm` lacks."""

    @cache
    def network_for(_rows: int) -> cv2.dnn.Net:
        """One each, since OpenCV 5 overruns its buffers if a later input is larger."""
        network = cv2.dnn.Net()
        network.getLayer(network.addLayerToPrev("product", "MatMul", cv2.CV_32F, {})).blobs = [right]
        return network

    def product(left: Floats) -> Floats:
        if not len(left):
            return left @ right
        (network := network_for(len(left))).setInput(left)
        return np.asarray(network.forward(), np.float32)

    return product
