"""From features to probabilities. `python -m tuning.confidence` fits the weights in calibration.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from sightmark.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("calibration.json")
CONSTANT = "constant"  # the name of a feature that is always 1


@dataclass(frozen=True)
class Calibration:
    """A landmark's log-odds are linear in its features, plus a few tanh units over the circumstances.

    The units never see the evidence itself, so the log-odds keep rising with it, however far past what was fitted.
    """

    linear: dict[str, float]  # by feature
    inner: dict[str, list[float]]  # by feature, for each unit
    outer: list[float]  # for each unit
    threshold: float  # the confidence from which a landmark is named

    def log_odds(self, features: Mapping[str, Floats]) -> Floats:
        names, linear, inner = self._matrices
        values = np.stack([features[name] for name in names], axis=-1)
        log_odds: Floats = values @ linear[:-1] + linear[-1] + np.tanh(values @ inner[:-1] + inner[-1]) @ self.outer
        return log_odds

    @cached_property
    def _matrices(self) -> tuple[list[str], Floats, Floats]:
        names = [*sorted(self.linear.keys() - {CONSTANT}), CONSTANT]
        inner = [self.inner.get(name, [0.0] * len(self.outer)) for name in names]
        return names[:-1], np.array([self.linear[name] for name in names]), np.array(inner)


@cache
def calibrations(model_id: str | None = None) -> dict[str, Calibration]:
    """By kind of evidence. Those for a learned code hold for one model alone, and any other has none."""
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    kinds = stored["without a model"] | stored["by model id"].get(model_id, {})
    return {kind: Calibration(**fields) for kind, fields in kinds.items()}


def is_calibrated(model_id: str | None) -> bool:
    return "code" in calibrations(model_id)


def probabilities(log_odds: Floats) -> Floats:
    """Landmarks, on the last axis, compete with one another and with "none of them", whose log-odds are 0."""
    highest = log_odds.max(axis=-1, keepdims=True, initial=0)
    odds = np.exp(log_odds - highest)
    shares: Floats = odds / (odds.sum(axis=-1, keepdims=True) + np.exp(-highest))
    return shares
