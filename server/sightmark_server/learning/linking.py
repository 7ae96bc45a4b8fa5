"""Finding which of a city's photos show the same thing, by asking about each as a query."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints
from sightmark.features.vocabulary import FINE_DIMENSIONS
from sightmark.search.index.city import ABSENT, CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.index.links import SURE_EVIDENCE, Links
from sightmark.search.index.overlays import SIDE, SURE, blocks_of, covered_blocks, shared_overlay
from sightmark.search.index.whitening import learn_whitening
from sightmark.search.shortlist import shortlist
from sightmark.search.verification import MATCHED
from sightmark.signing import Plan, draft


class LinkingOptions:
    plan = Plan(code_bytes=0, grid_side=56, residual_bits=FINE_DIMENSIONS, keypoints=800)  # no budget binds here
    neighbours = 16  # links from one photo; diffusion reaches the rest through them
    overlay_neighbours = 6  # the strongest, in which an overlay is looked for
    # Of a photo's best keypoints, a resized, cropped or retouched copy matches half or more. In the tuning photos, a
    # photo of another landmark matches a ninth at most. A caption on both can match half, but only in its own corner.
    copy_keypoints = 200
    copy_share = 0.45
    copy_cover = 0.6  # of the blocks that hold any keypoint, those with a match
    copy_misfit = 1.2  # the median, off a plain scaling and turn, in steps of a stored point; another view has more
    block = 8  # regions of the grid along a block's side
    asked = 5000  # photos in one call, labelled ones first. The rest wait, and are found all the same
    work = 200_000_000  # and no more than this over the city's photos, as each search then takes longer
    whitened = 5000  # photos that the city's metric is learned from


class _Found(NamedTuple):
    """The columns of `Links` that grow with each photo."""

    sources: Ints
    targets: Ints
    strengths: Floats
    rates: Floats
    copies: Bools
    overlaid: Ints
    overlays: Array


def link_photos(index: CityIndex, only: Ints | None = None) -> Links:
    """The city's links, with those of its new photos, or afresh of `only` the photos with these ids."""
    old, options = index.links, LinkingOptions
    done = np.isin(index.photo_ids, old.asked) & index.live
    due = np.flatnonzero(index.live & (~done if only is None else np.isin(index.photo_ids, only)))
    due = due[np.argsort(index.landmark_ids[due] == BACKGROUND, kind="stable")]
    due = due[: min(options.asked, options.work // max(1, index.photo_count))]
    done[due] = True

    held = (index.numbers_of(old.sources) != ABSENT) & (index.numbers_of(old.targets) != ABSENT)
    kept = held & ~np.isin(old.sources, index.photo_ids[due])
    overlaid = (index.numbers_of(old.overlaid[:, 0]) != ABSENT) & (index.numbers_of(old.overlaid[:, 1]) != ABSENT)
    links = old.sources[kept], old.targets[kept], old.strengths[kept], old.rates[kept], old.copies[kept]
    parts = [_Found(*links, old.overlaid[overlaid], old.overlays[overlaid])]
    parts += (_links_from(index, number) for number in due.tolist())
    found = _Found._make(map(np.concatenate, zip(*parts, strict=True)))
    overlays = _confirmed(found.overlaid, found.overlays)
    return Links(np.sort(index.photo_ids[done]), *found[:5], *overlays, _whitening(index), index.model_id)


def _links_from(index: CityIndex, number: int) -> _Found:
    (own_id, _, entry), options = index.photo_at(number), LinkingOptions
    signature = draft(entry.as_query(index.vocabulary), options.plan)
    found = shortlist(index, signature, index.live_without(number), overlays=True)
    best = np.argsort(-found.geometry, kind="stable")[: options.neighbours]
    ids, geometry, evidence = index.photo_ids[found.numbers[best]], found.geometry[best], found.verified.evidence[best]
    matched = evidence > MATCHED
    blocks = signature.cells // options.block @ (1, options.plan.grid_side)
    cover = (matched @ (blocks[:, None] == np.unique(blocks))).mean(axis=1)
    share = matched[:, : options.copy_keypoints].mean(axis=1)
    copies = (share >= options.copy_share) & (cover >= options.copy_cover) & (geometry >= SURE_EVIDENCE)

    overlays: list[Array] = []
    overlaid, ours = [], entry.keypoints[: len(signature.words)]
    covered = np.zeros(len(ours), bool)
    for rank in np.flatnonzero(geometry >= SURE_EVIDENCE).tolist():
        if not (copies[rank] or rank < options.overlay_neighbours):
            continue
        other = index.photo_at(int(found.numbers[best[rank]])).entry
        if copies[rank]:
            partners = found.verified.partners[best[rank], matched[rank]]
            copies[rank] = _misfit(ours[matched[rank]], other.keypoints[partners]) <= options.copy_misfit
        if index.scheme.verified and not copies[rank] and (overlay := shared_overlay(entry, other)):
            overlaid += [(own_id, ids[rank]), (ids[rank], own_id)]
            overlays += overlay
            covered |= overlay.first[blocks_of(ours)] > 0
    geometry -= evidence @ covered * ~copies  # from the weaker links too, which the same overlay may have made
    pasted = np.array(overlaid, np.int64).reshape(-1, 2), np.array(overlays, np.uint8).reshape(-1, SIDE**2)
    return _Found(
        np.full(len(best), own_id), ids, (geometry / SURE_EVIDENCE) ** 2, geometry / len(ours), copies, *pasted
    )


def _confirmed(overlaid: Ints, overlays: Array) -> tuple[Ints, Array]:
    """Each pair once. An overlay that is sure in one photo is sure in each that shares it."""
    pairs, first = np.unique(overlaid, axis=0, return_index=True)
    overlays, (photos, covered) = overlays[first], covered_blocks(pairs[:, 0], overlays[first])
    sure = (covered[np.searchsorted(photos, pairs[:, 0])] & (overlays > 0)).any(axis=1)
    shared = {(other, photo) for photo, other in pairs[sure].tolist()}
    confirmed = sure | np.array([tuple(pair) in shared for pair in pairs.tolist()], bool)
    return pairs, np.where(confirmed[:, None] & (overlays > 0), np.uint8(SURE), overlays)


def _misfit(ours: Array, theirs: Array) -> float:
    """The median distance that is left between matched keypoints, after the best scaling, turn and shift."""
    first, second = (points - points.mean() for points in (each[:, :2] @ (1, 1j) for each in (ours, theirs)))
    zoom = np.vdot(second, first) / (np.vdot(second, second) + 1e-9)
    return float(np.median(np.abs(first - zoom * second)) / max(1, abs(zoom)))


def _whitening(index: CityIndex) -> Floats:
    numbers = index.labelled[index.coded[index.labelled]][: LinkingOptions.whitened]
    return learn_whitening(index.codes_at(numbers), index.labels[numbers]) if len(numbers) else Links.empty().whitening
