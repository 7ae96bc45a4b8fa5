"""The names of the schemes and measures in `hsbof`. They stand apart so that a command line need not import numpy."""

from typing import Literal, TypeAlias

SchemeName: TypeAlias = Literal["keypoints", "multi-layer", "multi-size"]
Measure: TypeAlias = Literal["chi-square", "cosine"]
