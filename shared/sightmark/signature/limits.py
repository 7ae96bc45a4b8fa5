"""The limits of a signature. They stand apart so that a command line can show them without importing numpy."""

from sightmark.errors import InputError

MIN_BYTES = 32
MAX_BYTES = 16384
DEFAULT_BYTES = 512

MAX_KEYPOINTS = 4096
MAX_WORD_BITS = 16
SCALES = 16
GRID_SIDES = (20, 28, 40, 56)
RESIDUAL_BITS = (0, 8, 16, 32)
USUAL_GEOMETRY_BITS = 7  # about what a keypoint's region and scale take


def check_budget(budget: int) -> None:
    if not MIN_BYTES <= budget <= MAX_BYTES:
        raise InputError(f"A signature takes from {MIN_BYTES} to {MAX_BYTES} bytes, not {budget}.")
