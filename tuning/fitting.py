"""Fitting a calibration by maximum likelihood, with Newton's method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats
from sightmark.search.calibration import CONSTANT, Calibration, probabilities
from sightmark.search.candidates import AGAINST, FOR, CandidateOptions
from tuning.cases import Case

# What the probabilities assume of real use: half of all photos show a listed landmark, a third an unlisted one nearby,
# and the rest something else altogether.
ROLE_SHARES = {"known": 1 / 2, "neighbour": 1 / 3, "stranger": 1 / 6}
GROUP_SHARES = {"easy": 0.36, "hard": 0.42, "one style": 0.14, "twins": 0.08}
_DOUBT = 0.004  # a photo may show two landmarks, and must not bend the fit
_DECAY = 1e-4
_STEPS, _SETTLED = 60, 0.004
_UNSEEN_BY_THE_CODE = ("geometry", "distinct", "votes", "offered", "rival")  # the second expert


class Table(NamedTuple):
    names: list[str]  # of the features
    features: Floats  # (cases, candidates, features)
    present: Bools  # (cases, candidates)
    right: Bools  # (cases, candidates)
    weights: Floats  # (cases,)
    doubts: Floats  # (cases,) that its label is the whole truth

    def where(self, chosen: Bools) -> "Table":
        return Table(self.names, *(column[chosen] for column in self[1:]))

    def probabilities(self, calibration: Calibration) -> Floats:
        features = dict(zip(self.names, np.moveaxis(self.features, 2, 0), strict=True))
        return probabilities(np.where(self.present, calibration.log_odds(features), -np.inf))


def table_of(cases: Sequence[Case]) -> Table:
    shape = len(cases), CandidateOptions.landmarks
    names = list(cases[0].candidates.features)
    features, present, right = np.zeros((*shape, len(names))), np.zeros(shape, bool), np.zeros(shape, bool)
    for row, case in enumerate(cases):
        some = row, slice(len(case.right))
        features[some] = np.column_stack([case.candidates.features[name] for name in names])
        present[some], right[some] = True, case.right
    _, cell, counts = np.unique(
        [f"{case.group} {case.role}" for case in cases], return_inverse=True, return_counts=True
    )
    shares = np.array([GROUP_SHARES[case.group] * ROLE_SHARES[case.role] for case in cases])
    doubts = np.array([1e-12 if case.group == "twins" else _DOUBT for case in cases])  # those were drawn
    return Table(names, features, present, right, shares / counts[cell], doubts)


def fit(table: Table) -> dict[str, list[float]]:
    """A feature that would get the wrong sign is left out, so that the weights hold past what they were fitted to."""
    names, present = [*table.names, CONSTANT], table.features[table.present]
    mean, scale = present.mean(axis=0), present.std(axis=0) + 1e-9
    standard = np.dstack([(table.features - mean) / scale, np.ones(table.present.shape)])
    seen = [np.append(scale > 1e-4, True)]
    if "blend" in names:
        seen.append(seen[0] & ~np.isin(names, _UNSEEN_BY_THE_CODE))
    used, signs = np.array(seen).T, (np.isin(names, FOR).astype(int) - np.isin(names, AGAINST))[:, None]
    weights = np.hstack([_maximise(standard, table, 0.0 * each[:, None], each[:, None]) for each in used.T])
    while (signs * (weights := _maximise(standard, table, weights * used, used))).min() < 0:
        used.flat[(signs * weights).argmin()] = False
    slopes = weights[:-1] / scale[:, None]
    return dict(zip(names, np.vstack([slopes, weights[-1] - mean @ slopes]).round(3).tolist(), strict=True))


def _maximise(features: Floats, table: Table, weights: Floats, used: Bools) -> Floats:
    """Improve the `used` of (features, experts) weights, by damped Gauss-Newton steps."""
    weights, (feature, expert) = weights.copy(), np.nonzero(used)
    for _ in range(_STEPS):
        by_expert = features @ weights
        log_odds = np.logaddexp.reduce(by_expert, axis=2)
        slopes = features[..., feature] * np.exp(by_expert - log_odds[..., None])[..., expert]
        shares, flat = probabilities(np.where(table.present, log_odds, -np.inf)), slopes.reshape(-1, len(feature))
        of_truth = np.where(table.right.any(axis=1), (shares * table.right).sum(axis=1), 1 - shares.sum(axis=1))
        trusted = (table.weights * of_truth / (of_truth + table.doubts))[:, None]
        expected = np.einsum("nk,nkf->nf", shares, slopes)
        slope = flat.T @ ((shares - table.right) * trusted).ravel() + _DECAY * weights[used]
        curvature = (flat.T * (shares * trusted).ravel()) @ flat - (expected * trusted).T @ expected
        step = np.linalg.solve(curvature + 3 * _DECAY * np.eye(len(feature)), slope)
        weights[used] -= step
        if np.abs(step).max() < _SETTLED:
            break
    return weights
