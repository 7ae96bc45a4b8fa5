"""Make the mean vector that the model subtracts, from a folder of landmark photos from everywhere.

    python -m benchmarks.model_mean ../shared/photos/world/vocabulary

A new mean makes a new model: clients fetch it again, and stored photos are described again.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy

from sightmark.features.model import DIMENSIONS, central_square
from sightmark.photos import read_photo
from sightmark_server.model.install import WORLD_MEAN
from sightmark_server.model.network import write_network
from sightmark_server.model.weights import fetch_weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    if not (paths := sorted(parser.parse_args().photos.rglob("*.jpg"))):
        parser.error("that folder holds no .jpg photos")
    uncentred = write_network(safetensors.numpy.load(fetch_weights()), np.zeros(DIMENSIONS, np.float32))
    network = cv2.dnn.readNetFromONNX(np.frombuffer(uncentred, np.uint8))
    total = np.zeros(DIMENSIONS)
    for path in paths:
        network.setInput(central_square(read_photo(path.read_bytes()).rgb)[None].astype(np.float32))
        total += network.forward().ravel()
    header = f"DINOv2-small's mean class token over {len(paths)} photos, by benchmarks/model_mean.py"
    np.savetxt(WORLD_MEAN, total / len(paths), fmt="%.3f", header=header)


if __name__ == "__main__":
    main()
