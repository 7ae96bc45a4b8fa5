"""Weighing an answer by where exactly the traveller stands. A client does this itself, and so tells nobody."""

from dataclasses import replace

import numpy as np

from sightmark.answer import Answer, Match, Reference
from sightmark.arrays import Floats
from sightmark.geo import Fix
from sightmark.search.calibration import probabilities


class ProximityOptions:
    candidates = 8  # that a client asks for, so that the landmark next to it is among them
    usual_accuracy = 50.0  # metres, for a fix that states none: a phone between buildings
    reach = 80.0  # metres between a traveller and the nearer of a landmark and its reference's viewpoint
    floor = 0.05  # the weight far from both: a fix can be wrong, and a tower is seen from afar


def with_exact_position(answer: Answer, fix: Fix) -> Answer:
    """The answer with its landmarks weighed by their distance. One that came without log-odds stays as it is."""
    matches = [answer.match, *answer.candidates] if answer.match else list(answer.candidates)
    log_odds = [match.log_odds for match in matches if match.log_odds is not None]
    if answer.threshold is None or not matches or len(log_odds) < len(matches):
        return answer
    confidences = probabilities(np.array(log_odds) + np.log(_weights(matches, fix))).tolist()
    weighed = (replace(match, confidence=confidence) for match, confidence in zip(matches, confidences, strict=True))
    best, *others = sorted(weighed, key=lambda match: -match.confidence)
    references = _led_by(best, answer.references)
    if best.confidence < answer.threshold:
        return replace(answer, match=None, references=references, candidates=(best, *others))
    return replace(answer, match=best, references=references, candidates=tuple(others))


def _weights(matches: list[Match], fix: Fix) -> Floats:
    """Their mean is 1, which is also the weight of a landmark that has no position."""
    options = ProximityOptions
    points = [[(at.lat, at.lon) if at else (np.nan, np.nan) for at in (m.position, m.viewpoint)] for m in matches]
    metres = np.fmin.reduce(fix.position.metres_to(np.array(points)), axis=1)
    width = (options.usual_accuracy if fix.accuracy is None else fix.accuracy) + options.reach
    weights, known = options.floor + np.exp(-0.5 * (metres / width) ** 2), ~np.isnan(metres)
    return np.where(known, weights / weights[known].mean(), 1) if known.any() else np.ones(len(matches))


def _led_by(best: Match, references: tuple[Reference, ...]) -> tuple[Reference, ...]:
    """The best landmark's photos come first. The scores stay with the ranks, so that they still fall."""
    if not references or references[0].landmark == best.landmark:
        return references
    own = [each for each in references if each.landmark == best.landmark] or [Reference(best.photo, best.landmark, 0)]
    order = own + [each for each in references if each.landmark != best.landmark]
    return tuple(replace(each, score=rank.score) for each, rank in zip(order, references, strict=False))
