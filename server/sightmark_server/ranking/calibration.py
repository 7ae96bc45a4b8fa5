"""From cues to probabilities. `python -m tuning.confidence` fits the weights in calibration.json."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("calibration.json")


class Calibration(NamedTuple):
    """A landmark's log-odds are linear in its cues, plus a few tanh units over the circumstances.

    The units never see the evidence itself, so the log-odds keep rising with it, however far past what was fitted.
    """

    linear: Floats  # (cues + 1,) the last is the constant
    inner: Floats  # (cues + 1, units)
    outer: Floats  # (units,)
    threshold: float  # the confidence from which a landmark is named

    def log_odds(self, cues: Floats) -> Floats:
        units = np.tanh(cues @ self.inner[:-1] + self.inner[-1])
        log_odds: Floats = cues @ self.linear[:-1] + self.linear[-1] + units @ self.outer
        return log_odds


@cache
def calibration_for(kind: str) -> Calibration:
    *arrays, threshold = json.loads(WEIGHTS_FILE.read_bytes())[kind].values()
    linear, inner, outer = map(np.array, arrays)
    return Calibration(linear, inner, outer, threshold)


def probabilities(log_odds: Floats) -> Floats:
    """Landmarks, on the last axis, compete with one another and with "none of them", whose log-odds are 0."""
    highest = log_odds.max(axis=-1, keepdims=True, initial=0)
    odds = np.exp(log_odds - highest)
    shares: Floats = odds / (odds.sum(axis=-1, keepdims=True) + np.exp(-highest))
    return shares
