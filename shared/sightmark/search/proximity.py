"""Where the traveller stands weighs the evidence, but never filters: a fix can be wrong, and a tower is seen from afar.

The server knows the position to a kilometre. The client applies the exact one itself, and so tells nobody.
"""

from dataclasses import replace

import numpy as np

from sightmark.answer import Answer, Match, Reference
from sightmark.arrays import Floats
from sightmark.geo import Fix
from sightmark.search.calibration import probabilities


class ProximityOptions:
    """Chosen on the tuning photos that have positions, as they are and moved by 5 km."""

    candidates = 12  # that a client asks for, so that the landmark next to it is among them
    usual_accuracy = 50.0  # metres, for a fix that states none: a phone between buildings
    reach = 100.0  # metres from a traveller to the nearer of a landmark and its viewpoint, which is itself rounded
    sight = 600.0  # metres from which a landmark may still be the subject, though seldom
    in_sight = 0.04  # the weight of that
    floor = 0.015  # and of one that is farther off still
    district_floor = 0.15  # the weight of a landmark outside the district, where the position is a rounded one
    power = 1.25  # of a weight above the usual; the candidates hold more near landmarks than the city does
    most_lost = 1.0  # of its log-odds by a far landmark, so that a wrong position keeps most names
    ranking_power = 2.0  # where nothing is named, a wrong order does little harm, and the fix is trusted further


def log_ratios(weights: Floats) -> Floats:
    """What the candidates' weights add to their log-odds. A NaN, for one that has no position, adds nothing.

    They are relative to one another, and to an unlisted building, which is always near. In a town's one square all
    look-alikes are near too, and being near proves nothing.
    """
    known = weights[~np.isnan(weights)]
    relative = np.nan_to_num(np.log(weights * (len(known) + 1) / (known.sum() + known.max(initial=1))))
    options = ProximityOptions
    ratios: Floats = np.where(relative > 0, options.power * relative, np.maximum(relative, -options.most_lost))
    return ratios


def with_exact_position(answer: Answer, fix: Fix) -> Answer:
    """The answer with its landmarks weighed by their distance. One that came without log-odds stays as it is."""
    matches = [answer.match, *answer.candidates] if answer.match else list(answer.candidates)
    log_odds = [match.log_odds for match in matches if match.log_odds is not None]
    if answer.threshold is None or not matches or len(log_odds) < len(matches):
        return answer
    weights = _weights(matches, fix)
    confidences = probabilities(log_odds + log_ratios(weights))
    named = confidences.max() >= answer.threshold
    trusting = log_odds + ProximityOptions.ranking_power * np.log(np.nan_to_num(weights, nan=_usual(weights)))
    order = np.argsort(-(confidences if named else trusting), kind="stable")
    best, *others = (replace(matches[at], confidence=float(confidences[at])) for at in order)
    references = answer.references
    # The server leaves a background photo first only where it matches clearly better than any landmark's.
    if best.landmark != matches[0].landmark and (named or any(each.landmark for each in references[:1])):
        references = _led_by(best, references)
    if not named:
        return replace(answer, match=None, references=references, candidates=(best, *others))
    return replace(answer, match=best, references=references, candidates=tuple(others))


def _usual(weights: Floats) -> float:
    return 1.0 if np.isnan(weights).all() else float(np.nanmean(weights))


def _weights(matches: list[Match], fix: Fix) -> Floats:
    options = ProximityOptions
    points = [[(at.lat, at.lon) if at else (np.nan, np.nan) for at in (m.position, m.viewpoint)] for m in matches]
    metres = np.fmin.reduce(fix.position.metres_to(np.array(points)), axis=1)
    accuracy = options.usual_accuracy if fix.accuracy is None else fix.accuracy
    close, seen = (np.exp(-0.5 * (metres / np.hypot(accuracy, far)) ** 2) for far in (options.reach, options.sight))
    weights: Floats = close + options.in_sight * seen + options.floor
    return weights


def _led_by(best: Match, references: tuple[Reference, ...]) -> tuple[Reference, ...]:
    """The best landmark's photos come first. The scores stay with the ranks, so that they still fall."""
    own = [each for each in references if each.landmark == best.landmark] or [Reference(best.photo, best.landmark, 0)]
    order = own + [each for each in references if each.landmark != best.landmark]
    return tuple(replace(each, score=rank.score) for each, rank in zip(order, references, strict=False))
