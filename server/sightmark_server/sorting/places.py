"""Parting a group whose photos look alike, but were taken in several places, as at two branches of one shop."""

from collections.abc import Sequence

import numpy as np

from sightmark.geo import Position
from sightmark_server.store.extent import coarse


class PlaceOptions:
    gap_m = 400.0  # between the nearest photos of two places: well beyond what a phone is off by among tall buildings
    witnesses = 2  # photos that make a place; one alone more likely has a stale position


def parted_by_place(positions: Sequence[Position | None]) -> list[list[int]]:
    """The numbers of the photos of each place. Where there are several, a photo at none of them stands alone."""
    spots = list(dict.fromkeys(coarse(position) for position in positions if position))
    points, labels = np.array([(spot.lat, spot.lon) for spot in spots]), np.arange(len(spots))
    for spot in spots:
        near = labels[spot.metres_to(points) <= PlaceOptions.gap_m]
        labels[np.isin(labels, near)] = near[0]
    label_of = dict(zip(spots, labels.tolist(), strict=True))
    members: dict[int, list[int]] = {}
    for photo, position in enumerate(positions):
        if position:
            members.setdefault(label_of[coarse(position)], []).append(photo)
    places = [place for place in members.values() if len(place) >= PlaceOptions.witnesses]
    if len(places) < 2:
        return [list(range(len(positions)))]
    return places + [[photo] for photo in sorted(set(range(len(positions))).difference(*places))]
