"""Fitting a calibration by maximum likelihood, with Adam."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats
from sightmark.search.calibration import CONSTANT, Calibration, probabilities
from sightmark.search.candidates import EVIDENCE, CandidateOptions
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
    names: list[str]  # of the features
    features: Floats  # (cases, candidates, features)
    priors: Floats  # (cases, candidates); minus infinity where there is no such candidate
    right: Bools  # (cases, candidates)
    weights: Floats  # (cases,)

    def where(self, chosen: Bools) -> "Table":
        return Table(self.names, *(column[chosen] for column in self[1:]))

    def probabilities(self, calibration: Calibration) -> Floats:
        return probabilities(
            calibration.log_odds(dict(zip(self.names, np.moveaxis(self.features, 2, 0), strict=True))) + self.priors
        )


def table_of(cases: Sequence[Case]) -> Table:
    shape = len(cases), CandidateOptions.landmarks
    names = list(cases[0].candidates.features)
    features = np.zeros((*shape, len(names)))
    priors, right = np.full(shape, -np.inf), np.zeros(shape, bool)
    for row, case in enumerate(cases):
        some = row, slice(len(case.right))
        features[some] = np.column_stack([case.candidates.features[name] for name in names])
        priors[some], right[some] = case.candidates.prior, case.right
    roles = np.array([case.role for case in cases])
    weights = sum(share * (roles == role) / np.sum(roles == role) for role, share in ROLE_SHARES.items())
    return Table(names, features, priors, right, weights)


def fit(table: Table) -> Calibration:
    """The threshold is left at 1."""
    present = table.features[np.isfinite(table.priors)]
    mean, scale = present.mean(axis=0), np.where(present.std(axis=0) > 1e-6, present.std(axis=0), 1)
    standard = np.dstack([(table.features - mean) / scale, np.ones(table.priors.shape)])
    rng, width = np.random.default_rng(0), standard.shape[2]
    linear, inner, outer = np.zeros(width), rng.normal(0, 0.3, (width, _UNITS)), rng.normal(0, 0.1, _UNITS)
    evidence = np.isin(names := [*table.names, CONSTANT], EVIDENCE)
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in (linear, inner, outer)]
    batches = rng.choice(len(standard), (_STEPS, _BATCH), p=table.weights / table.weights.sum())
    for step, batch in enumerate(batches, 1):
        features = standard[batch].reshape(-1, width)
        inner[evidence] = 0
        units = np.tanh(features @ inner)
        log_odds = (features @ linear + units @ outer).reshape(_BATCH, -1) + table.priors[batch]
        shares, right = probabilities(log_odds), table.right[batch]
        of_truth = np.where(right.any(axis=1), (shares * right).sum(axis=1), 1 - shares.sum(axis=1))[:, None]
        errors = ((shares - right) * of_truth / (of_truth + _DOUBT)).ravel() / _BATCH
        slopes = (
            features.T @ errors + 0.02 * _DECAY * linear,
            features.T @ (errors[:, None] * outer * (1 - units**2)) + _DECAY * inner,
            units.T @ errors + _DECAY * outer,
        )
        for weights, slope, (first, second) in zip((linear, inner, outer), slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            weights -= 0.04 * (1 - step / _STEPS) * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)

    inner[evidence] = 0
    standard_from_raw = np.eye(width)
    standard_from_raw[:-1, :-1] /= scale
    standard_from_raw[-1, :-1] = -mean / scale
    linear, inner, outer = (
        each.round(4).tolist() for each in (standard_from_raw @ linear, standard_from_raw @ inner, outer)
    )
    circumstances = {name: weights for name, weights in zip(names, inner, strict=True) if name not in EVIDENCE}
    return Calibration(dict(zip(names, linear, strict=True)), circumstances, outer, 1.0)
