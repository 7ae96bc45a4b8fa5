"""Record what the reference implementation makes of the tests' drawn photo. Needs torch and transformers.

python -m benchmarks.model_reference
"""

from pathlib import Path

import numpy as np
import torch
import transformers

from sightmark.features.model import central_square
from sightmark.photos import read_photo
from sightmark_server.model.weights import REPOSITORY, REVISION

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "model"


def main() -> None:
    pixels = central_square(read_photo((FOLDER / "reference.png").read_bytes()).rgb)
    published = transformers.BitImageProcessorPil.from_pretrained(REPOSITORY, revision=REVISION)
    inputs = published(pixels, do_resize=False, do_center_crop=False, return_tensors="pt")
    with torch.inference_mode():
        token = transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION)(**inputs).pooler_output[0]
    header = f"The class token of reference.png, by transformers {transformers.__version__}, torch {torch.__version__}"
    np.savetxt(FOLDER / "reference.txt", token.numpy(), fmt="%.5f", header=header)


if __name__ == "__main__":
    main()
