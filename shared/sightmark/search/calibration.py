"""From features to probabilities. `python -m tuning.confidence` fits the weights in calibration.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from sightmark.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("calibration.json")
CONSTANT = "constant"  # the name of a feature that is always 1


@dataclass(frozen=True)
class Calibration:
    """A landmark's log-odds are linear in its features.

    With a code there are two experts, whose odds add: in a street where all looks alike geometry must do, and from a
    landmark's other side the code.
    """

    size: float  # of the signatures that it was fitted to; see `Candidates.size`
    threshold: float  # the confidence from which a landmark is named
    weights: dict[str, list[float]]  # by feature, for each expert

    def log_odds(self, features: Mapping[str, Floats]) -> Floats:
        weights = np.array([self.weights[name] for name in features])
        by_expert = np.stack(list(features.values()), axis=-1) @ weights + self.weights[CONSTANT]
        log_odds: Floats = np.logaddexp.reduce(by_expert, axis=-1)
        return log_odds


@lru_cache(maxsize=1024)
def calibration_for(kind: str, size: float, model_id: str | None) -> Calibration:
    """Between the two that were fitted to the nearest sizes."""
    fitted = calibrations(model_id)[kind]
    at = float(np.interp(np.log(max(size, 1)), np.log([each.size for each in fitted]), np.arange(len(fitted))))
    low, high, share = fitted[int(at)], fitted[min(int(at) + 1, len(fitted) - 1)], at % 1
    weights = {
        name: [one + share * (other - one) for one, other in zip(own, high.weights[name], strict=True)]
        for name, own in low.weights.items()
    }
    return Calibration(size, low.threshold + share * (high.threshold - low.threshold), weights)


@cache
def calibrations(model_id: str | None = None) -> dict[str, list[Calibration]]:
    """By kind of evidence, in rising size. Those for a learned code hold for one model alone."""
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    kinds = stored["without a model"] | stored["by model id"].get(model_id, {})
    return {kind: [Calibration(**fields) for fields in fitted] for kind, fitted in kinds.items()}


def is_calibrated(model_id: str | None) -> bool:
    return "code" in calibrations(model_id)


def probabilities(log_odds: Floats) -> Floats:
    """Landmarks, on the last axis, compete with one another and with "none of them", whose log-odds are 0."""
    highest = log_odds.max(axis=-1, keepdims=True, initial=0)
    odds = np.exp(log_odds - highest)
    shares: Floats = odds / (odds.sum(axis=-1, keepdims=True) + np.exp(-highest))
    return shares
