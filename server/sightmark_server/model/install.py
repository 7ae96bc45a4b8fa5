"""From published weights to the one file that `sightmark.model.Model` loads."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors.numpy

from sightmark.errors import MismatchError
from sightmark.search.calibration import is_calibrated
from sightmark_server.model.network import write_network
from sightmark_server.model.weights import fetch_weights, read_weights
from sightmark_server.records import Progress

WORLD_MEAN = Path(__file__).with_name("world_mean.txt")  # what all landmark photos have in common


@contextmanager
def prepared_model(source: Path | None = None, progress: Progress | None = None) -> Iterator[Path]:
    """A temporary model file, from the weights in `source` or else from a download.

    The file is the same on every machine, so installing again keeps the stored codes and the clients' copies valid.
    """
    weights = read_weights(source) if source else fetch_weights(progress)
    data = write_network(safetensors.numpy.load(weights), np.loadtxt(WORLD_MEAN, np.float32))
    if not is_calibrated(hashlib.sha256(data).hexdigest()):
        raise MismatchError(
            "the model file came out other than the one that confidences were fitted to: please report this"
        )
    with TemporaryDirectory(prefix="sightmark-model-") as scratch:
        (path := Path(scratch, "model")).write_bytes(data)
        yield path
