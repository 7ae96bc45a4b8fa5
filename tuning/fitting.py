"""Fitting a calibration by maximum likelihood, with Adam."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats
from sightmark_server.ranking.calibration import Calibration, probabilities
from sightmark_server.ranking.cues import EVIDENCE_CUES, MAX_SUSPECTS
from tuning.cases import Case

# What the probabilities assume of real use: half of all photos show a listed landmark, and a quarter each an unlisted
# one nearby or something else altogether.
ROLE_SHARES = {"known": 0.5, "neighbour": 0.25, "stranger": 0.25}
_DOUBT = 0.004  # that a label is the whole truth; a photo may show two landmarks, and must not bend the fit
_UNITS = 6
_DECAY = 5e-4
_STEPS = 1000
_BATCH = 1024


class Table(NamedTuple):
    cues: Floats  # (cases, suspects, cues)
    priors: Floats  # (cases, suspects); minus infinity where there is no such suspect
    right: Bools  # (cases, suspects)
    weights: Floats  # (cases,)

    def where(self, chosen: Bools) -> "Table":
        return Table(*(column[chosen] for column in self))

    def probabilities(self, calibration: Calibration) -> Floats:
        return probabilities(calibration.log_odds(self.cues) + self.priors)


def table_of(cases: Sequence[Case]) -> Table:
    shape = len(cases), MAX_SUSPECTS
    cues = np.zeros((*shape, cases[0].suspects.cues.shape[1]))
    priors, right = np.full(shape, -np.inf), np.zeros(shape, bool)
    for row, case in enumerate(cases):
        some = row, slice(len(case.right))
        cues[some], priors[some], right[some] = case.suspects.cues, case.suspects.prior, case.right
    roles = np.array([case.role for case in cases])
    weights = sum(share * (roles == role) / np.sum(roles == role) for role, share in ROLE_SHARES.items())
    return Table(cues, priors, right, weights)


def fit(table: Table) -> Calibration:
    """The threshold is left at 1."""
    present = table.cues[np.isfinite(table.priors)]
    mean, scale = present.mean(axis=0), np.where(present.std(axis=0) > 1e-6, present.std(axis=0), 1)
    standard = np.dstack([(table.cues - mean) / scale, np.ones(table.priors.shape)])
    chance, width = np.random.default_rng(0), standard.shape[2]
    linear, inner, outer = np.zeros(width), chance.normal(0, 0.3, (width, _UNITS)), chance.normal(0, 0.1, _UNITS)
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in (linear, inner, outer)]
    batches = chance.choice(len(standard), (_STEPS, _BATCH), p=table.weights / table.weights.sum())
    for step, batch in enumerate(batches, 1):
        cues = standard[batch].reshape(-1, width)
        inner[:EVIDENCE_CUES] = 0
        units = np.tanh(cues @ inner)
        log_odds = (cues @ linear + units @ outer).reshape(_BATCH, -1) + table.priors[batch]
        shares, right = probabilities(log_odds), table.right[batch]
        of_truth = np.where(right.any(axis=1), (shares * right).sum(axis=1), 1 - shares.sum(axis=1))[:, None]
        errors = ((shares - right) * of_truth / (of_truth + _DOUBT)).ravel() / _BATCH
        slopes = (
            cues.T @ errors + 0.02 * _DECAY * linear,
            cues.T @ (errors[:, None] * outer * (1 - units**2)) + _DECAY * inner,
            units.T @ errors + _DECAY * outer,
        )
        for weights, slope, (first, second) in zip((linear, inner, outer), slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            weights -= 0.04 * (1 - step / _STEPS) * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)

    inner[:EVIDENCE_CUES] = 0
    standard_from_raw = np.eye(width)
    standard_from_raw[:-1, :-1] /= scale
    standard_from_raw[-1, :-1] = -mean / scale
    return Calibration(standard_from_raw @ linear, standard_from_raw @ inner, outer, 1.0)
