"""Levelling a photo that was taken askew, since its keypoints are described upright.

Straight edges vote for a vertical vanishing point: a roll, and how fast verticals converge from side to side.
"""

import cv2
import numpy as np

from sightmark.arrays import Floats, Pixels


class LevellingOptions:
    """Angles are in degrees. Of the tuning photos, these level 92% when turned by 20, and turn 2% as they are."""

    side = 320  # pixels; half of a photo's, which is quick to reach and keeps window frames
    window = 1.0  # the sigma over which an edge's direction is taken, in those pixels
    faint = 0.05  # of the photo's mean energy; edges count alike from well above it, whatever their contrast
    straight = 0.1  # an edge with less coherence is foliage or a corner
    convergence = (0, -10, 10, 20, 30, 40)  # of verticals across the long side; more as the camera looks up
    sigma = 1.5  # of an edge's direction
    horizontals = 0.45  # their weight beside verticals, as perspective slants them
    least, most = 7, 40  # descriptors bear less; and more is nearer to a photo on its side
    margin = 1.3  # by which a roll must beat upright, so that a roof or a pyramid turns nothing
    chance = 1.5  # and by so many edges more, which foliage and noise do not reach


def roll_of(gray: Pixels) -> int:
    """By how many degrees to turn the photo anticlockwise; 0 unless that is clear."""
    options = LevellingOptions
    if min(gray.shape) * options.side < 8 * max(gray.shape):  # too thin to tell
        return 0
    angles, across, weights = _edges(gray)
    slanted = (np.rint(angles + rate * across + 90).astype(int) % 180 for rate in options.convergence)
    votes = cv2.GaussianBlur(
        np.array([np.bincount(each, weights, 180) for each in slanted], float), (0, 1), options.sigma
    )
    rolls = np.arange(-options.most, options.most + 1)
    support = votes.max(axis=0)[rolls + 90] + options.horizontals * votes[0, rolls]
    upright = support[np.abs(rolls) < options.least - 1].max()
    roll = int(rolls[support.argmax()])
    return roll if abs(roll) >= options.least and support.max() > options.margin * upright + options.chance else 0


def turned_by(rgb: Pixels, roll: int) -> Pixels:
    """In the same frame. Empty corners repeat the border, in streaks that give no keypoints."""
    height, width = rgb.shape[:2]
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), roll, 1)
    return np.asarray(cv2.warpAffine(rgb, turn, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE))


def turned_back(points: Floats, roll: float, frame: tuple[float, float]) -> Floats:
    """Where (n, 2) points of a levelled photo lie in the photo as it came; both as fractions of width and height."""
    cosine, sine = np.cos(np.radians(roll)), np.sin(np.radians(roll))
    back: Floats = (points - 0.5) * frame @ np.array([[cosine, sine], [-sine, cosine]]) / frame + 0.5
    return np.clip(back, 0, 1)


def _edges(gray: Pixels) -> tuple[Floats, Floats, Floats]:
    """By the structure tensor: each edge's angle from the vertical, its distance from the middle, and its weight."""
    options = LevellingOptions
    zoom = options.side / max(gray.shape)
    small = cv2.resize(gray, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    dx, dy = cv2.Scharr(small, cv2.CV_32F, 1, 0), cv2.Scharr(small, cv2.CV_32F, 0, 1)
    xx, xy, yy = (
        cv2.GaussianBlur(each, (5, 5), options.window)[2:-2:2, 2:-2:2] for each in (dx * dx, dx * dy, dy * dy)
    )
    cosine, sine, energy = xx - yy, 2 * xy, xx + yy
    coherence = (cosine**2 + sine**2) / (energy + options.faint * energy.mean() + 1) ** 2
    y, x = at = np.nonzero(coherence > options.straight ** (1 / 3))
    angles, (height, width) = np.arctan2(sine[at], cosine[at]) / 2, coherence.shape
    across = ((x - width / 2) * np.cos(angles) + (y - height / 2) * np.sin(angles)) / max(height, width)
    return np.degrees(angles), across, coherence[at] ** 3
