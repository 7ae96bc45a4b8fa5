"""A trial: build a city in memory, from cached descriptions, then ask it as a phone would.

Unlike `sightmark evaluate`, it can leave boosting out, learn from a log and use any scheme. A test keeps them agreeing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from benchmarks.accuracy.samples import Sample
from benchmarks.accuracy.splits import Split
from sightmark.features.vocabulary import Vocabulary
from sightmark.scheme_names import Measure
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND, Entry, IndexedPhoto
from sightmark.search.index.segment import Segment
from sightmark.search.search import search
from sightmark.signature.coding import decode
from sightmark.signature.word_list import WordList
from sightmark.signing import Query, compress
from sightmark_server.cores import on_all_cores
from sightmark_server.evaluation.outcomes import Outcome
from sightmark_server.evaluation.trials import DEPTH
from sightmark_server.index.compiler import compile_kernels
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.linking import link_photos
from sightmark_server.learning.word_gains import Example


@dataclass(frozen=True)
class Method:
    vocabulary: Vocabulary
    model_id: str | None = None
    measure: Measure = "chi-square"
    boosted: bool = True


def run_trials(splits: Sequence[Split], method: Method, budgets: Sequence[int]) -> dict[int, list[Outcome]]:
    """For each budget, the outcomes of all the splits' queries and strangers."""

    def trial(split: Split) -> list[list[Outcome]]:
        city = _City(split, method)
        return [[city.ask(each, budget) for each in (*split.queries, *split.strangers)] for budget in budgets]

    compile_kernels()
    outcomes: dict[int, list[Outcome]] = {budget: [] for budget in budgets}
    for results in on_all_cores(trial, splits):
        for budget, each in zip(budgets, results, strict=True):
            outcomes[budget] += each
    return outcomes


class _City:
    def __init__(self, split: Split, method: Method) -> None:
        self._method, self._half = method, split.half
        self._ids: dict[str | None, int] = {name: number for number, name in enumerate(split.landmarks, 1)}
        self._names = {number: name for name, number in self._ids.items()}
        self._relevant = Counter(sample.landmark for sample in split.references)
        self._photo_ids = count(1)
        self._index = CityIndex(method.vocabulary, [])
        self._word_list = WordList.neutral(method.vocabulary)

        self._import(split.references)
        self._boost()
        if split.background:
            self._import(split.background)
        if split.background or split.log:
            self._boost(split.log)

    def ask(self, sample: Sample[Query], budget: int) -> Outcome:
        data = compress(sample.description, self._word_list, budget)
        truth = self._ids.get(sample.landmark)
        result = search(self._index, decode(data), top=DEPTH if truth and not self._half else 1)
        best = next(iter(result.candidates), None)
        return Outcome(
            truth=sample.landmark,
            size=len(data),
            relevant=self._relevant[sample.landmark],
            ranks=tuple(rank for rank, hit in enumerate(result.references, 1) if hit.landmark_id == truth),
            guess=self._names[best.landmark_id] if best else None,
            confidence=best.confidence if best else 0.0,
            answered=result.match is not None,
            half=self._half,
        )

    def _import(self, samples: Sequence[Sample[Entry]]) -> None:
        method = self._method
        photos = (
            IndexedPhoto(next(self._photo_ids), self._ids.get(each.landmark, BACKGROUND), each.description)
            for each in samples
        )
        parts = [
            (segment, ()) for segment in (*self._index.segments, Segment.of(photos, method.vocabulary, method.model_id))
        ]
        index_with = partial(CityIndex, method.vocabulary, parts, model_id=method.model_id, measure=method.measure)
        self._index = index_with(links=link_photos(index_with(links=self._index.links)))

    def _boost(self, log: Sequence[Sample[Query]] = ()) -> None:
        if self._method.boosted:
            examples = [Example(self._ids[each.landmark], each.description) for each in log]
            self._word_list = boost(self._index, self._word_list, examples).word_list
