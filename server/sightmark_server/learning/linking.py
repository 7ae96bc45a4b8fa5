"""Finding which of a city's photos show the same thing, by asking about each as a query."""

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.features.vocabulary import FINE_DIMENSIONS
from sightmark.search.index.city import ABSENT, CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.index.links import Links
from sightmark.search.index.whitening import learn_whitening
from sightmark.search.shortlist import shortlist
from sightmark.search.verification import MATCHED
from sightmark.signing import Plan, draft


class LinkingOptions:
    plan = Plan(code_bytes=0, grid_side=56, residual_bits=FINE_DIMENSIONS, keypoints=800)  # no budget binds here
    neighbours = 16  # links from one photo; diffusion reaches the rest through them
    sure = 100.0  # the evidence from which a link is sure: several times what chance gives
    # Of a photo's best keypoints, a resized, cropped or retouched copy matches half or more. In the tuning photos, a
    # photo of another landmark matches a ninth at most. A caption on both can match half, but only in its own corner.
    copy_keypoints = 200
    copy_share = 0.45
    copy_cover = 0.6  # of the blocks that hold any keypoint, those with a match
    block = 8  # regions of the grid along a block's side
    asked = 5000  # photos in one call, labelled ones first. The rest wait, and are found all the same
    work = 200_000_000  # and no more than this over the city's photos, as each search then takes longer
    whitened = 5000  # photos that the city's metric is learned from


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
    parts = [(old.sources[kept], old.targets[kept], old.strengths[kept], old.copies[kept])]
    parts += (_links_from(index, number) for number in due.tolist())
    sources, targets, strengths, copies = map(np.concatenate, zip(*parts, strict=True))
    return Links(np.sort(index.photo_ids[done]), sources, targets, strengths, copies, _whitening(index), index.model_id)


def _links_from(index: CityIndex, number: int) -> tuple[Ints, Ints, Floats, Bools]:
    query, options = index.photo_at(number).entry.as_query(index.vocabulary), LinkingOptions
    found = shortlist(index, signature := draft(query, options.plan), index.live_without(number))
    best = np.argsort(-found.geometry, kind="stable")[: options.neighbours]
    strengths = (found.geometry[best] / options.sure) ** 2
    matched = found.verified.evidence[best] > MATCHED
    blocks = signature.cells // options.block @ (1, options.plan.grid_side)
    cover = (matched @ (blocks[:, None] == np.unique(blocks))).mean(axis=1)
    share = matched[:, : options.copy_keypoints].mean(axis=1)
    copies = (share >= options.copy_share) & (cover >= options.copy_cover) & (strengths >= 1)
    return np.full(len(best), index.photo_ids[number]), index.photo_ids[found.numbers[best]], strengths, copies


def _whitening(index: CityIndex) -> Floats:
    numbers = index.labelled[index.coded[index.labelled]][: LinkingOptions.whitened]
    return learn_whitening(index.codes_at(numbers), index.labels[numbers]) if len(numbers) else Links.empty().whitening
