"""Fitting a calibration by maximum likelihood, with Newton's method."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from sightmark.arrays import Bools, Floats
from sightmark.search.calibration import CONSTANT, Calibration, probabilities
from sightmark.search.candidates import AGAINST, FOR, CandidateOptions
from tuning.cases import Case

# What the probabilities assume of real use: half of all photos show a listed landmark, a third an unlisted one nearby,
# and the rest something else altogether.
ROLE_SHARES = {"known": 1 / 2, "neighbour": 1 / 3, "stranger": 1 / 6}
GROUP_SHARES = {"easy": 0.36, "hard": 0.42, "one style": 0.14, "twins": 0.08}
_CAUTION = 4  # neighbours count so many times over, which bends the fit to where names are decided
_DOUBT = 0.004  # a photo may show two landmarks, and must not bend the fit
_FITTED_SHARES = ROLE_SHARES | {"neighbour": _CAUTION * ROLE_SHARES["neighbour"]}
_DECAY = 1e-4
_SETTLED = 1e-7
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
    shares = np.array([GROUP_SHARES[case.group] * _FITTED_SHARES[case.role] for case in cases])
    doubts = np.array([1e-12 if case.group == "twins" else _DOUBT for case in cases])  # those were drawn
    return Table(names, features, present, right, shares / counts[cell], doubts)


def fit(table: Table) -> dict[str, list[float]]:
    """No weight may have the wrong sign, so that they hold past what they were fitted to."""
    names, present = [*table.names, CONSTANT], table.features[table.present]
    mean, scale = present.mean(axis=0), present.std(axis=0) + 1e-9
    standard = np.dstack([(table.features - mean) / scale, np.ones(table.present.shape)])
    seen = [np.append(scale > 1e-4, True)]
    if "blend" in names:
        seen.append(seen[0] & ~np.isin(names, _UNSEEN_BY_THE_CODE))
    used = np.array(seen).T
    lowest = np.where(used & ~np.isin(names, FOR)[:, None], -np.inf, 0)
    highest = np.where(used & ~np.isin(names, AGAINST)[:, None], np.inf, 0)
    alone = (_maximise(standard, table, 0.0 * used[:, [k]], lowest[:, [k]], highest[:, [k]]) for k in range(len(seen)))
    weights = _maximise(standard, table, np.hstack(list(alone)), lowest, highest)
    slopes = weights[:-1] / scale[:, None]
    unlisted, fitted = (shares["neighbour"] + shares["stranger"] for shares in (ROLE_SHARES, _FITTED_SHARES))
    constant = weights[-1] - mean @ slopes + np.log(fitted / unlisted)  # back to the odds of real use
    return dict(zip(names, np.vstack([slopes, constant]).round(3).tolist(), strict=True))


def _maximise(features: Floats, table: Table, start: Floats, lowest: Floats, highest: Floats) -> Floats:
    """(features, experts) weights within those bounds."""
    flat, absent = features.reshape(-1, features.shape[2]), np.where(table.present, 0, -np.inf)
    listed = table.right.any(axis=1)

    def cost(raveled: Floats) -> tuple[float, Floats]:
        by_expert = flat @ raveled.reshape(start.shape)
        log_odds = reduce(np.logaddexp, by_expert.T)
        shares = probabilities(log_odds.reshape(absent.shape) + absent)
        of_truth = np.where(listed, (shares * table.right).sum(axis=1), np.maximum(1 - shares.sum(axis=1), 0))
        errors = (shares - table.right) * (table.weights * of_truth / (of_truth + table.doubts))[:, None]
        slope = flat.T @ (errors.reshape(-1, 1) * np.exp(by_expert - log_odds[:, None]))
        misfit = -table.weights @ np.log(of_truth + table.doubts)
        return misfit + _DECAY / 2 * raveled @ raveled, slope.ravel() + _DECAY * raveled

    found = minimize(
        cost, start.ravel(), jac=True, method="L-BFGS-B", bounds=Bounds(lowest.ravel(), highest.ravel()), tol=_SETTLED
    )
    weights: Floats = found.x.reshape(start.shape)
    return weights
