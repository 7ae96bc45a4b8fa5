"""A trial: import some of the photos into a temporary city, then ask it about others as a phone would."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from sightmark.signature.word_list import WordList
from sightmark.signing import compress
from sightmark_server.cores import on_all_cores
from sightmark_server.evaluation.outcomes import Outcome
from sightmark_server.evaluation.samples import Sample
from sightmark_server.service.imports import Offer
from sightmark_server.service.searches import MAX_TOP
from sightmark_server.service.service import Service
from sightmark_server.settings import load_settings

DEPTH = MAX_TOP  # of the ranking; a photo further down counts as not found


@dataclass(frozen=True)
class Trial:
    references: Sequence[Sample]
    queries: Sequence[Sample]  # strangers too
    background: Sequence[Sample] = ()
    half: bool = False

    def halved(self, turn: int) -> "Trial":
        """The way a small operator starts: every other landmark, with no background.

        The queries stay, so those of the landmarks left out show what becomes of an unlisted building next door.
        """
        landmarks = sorted({str(sample.landmark) for sample in self.references})
        kept = set(landmarks[turn % 2 :: 2] or landmarks)
        return Trial([sample for sample in self.references if sample.landmark in kept], self.queries, half=True)

    def run(self, service: Service, budgets: Sequence[int]) -> list[tuple[int, Outcome]]:
        """Each query's outcome at each budget."""
        city, relevant = uuid4().hex, Counter(sample.landmark for sample in self.references)
        for samples in filter(None, (self.references, self.background)):
            with service.imports.begin(city) as job:
                # Nothing reads the originals again, so thumbnails stand in for them, which spares the disk.
                job.add([Offer(each.landmark, "", it.thumbnail, it) for each in samples if (it := each.reference)])
                job.finish()
        if self.background:
            service.boost(city)
        word_list = WordList.from_bytes(service.cities.word_list(city).data)

        def ask(sample: Sample, signature: bytes) -> Outcome:
            truth = sample.landmark
            answer = service.searches.by_signature(
                city, signature, taken=sample.fix, top=DEPTH if truth and not self.half else 1, candidates=1
            )
            best = answer.match or next(iter(answer.candidates), None)
            return Outcome(
                truth=truth,
                size=answer.bytes,
                relevant=relevant[truth],
                ranks=tuple(rank for rank, hit in enumerate(answer.references, 1) if truth and hit.landmark == truth),
                guess=best.landmark if best else None,
                confidence=best.confidence if best else 0.0,
                answered=answer.match is not None,
                half=self.half,
            )

        asked = [(each, each.query) for each in self.queries if each.query]
        outcomes = [(size, ask(each, compress(query, word_list, size))) for size in budgets for each, query in asked]
        service.cities.delete(city)
        return outcomes


def run_trials(
    trials: Sequence[Trial], budgets: Sequence[int], model_file: Path | None, after_each: Callable[[], None]
) -> dict[int, list[Outcome]]:
    """For each budget, the outcomes of all the trials."""
    outcomes = defaultdict(list)
    with (
        TemporaryDirectory(prefix="sightmark-evaluation-") as scratch,
        Service(load_settings(data=scratch, database_url=None, storage_url=None, log_days=0)) as service,
    ):
        if model_file:
            service.models.install(model_file)
        for results in on_all_cores(lambda trial: trial.run(service, budgets), trials):
            for budget, outcome in results:
                outcomes[budget].append(outcome)
            after_each()
    return outcomes


def cross_validation(samples: Sequence[Sample], folds: int) -> list[Trial]:
    """Up to `folds` trials, each of which asks about some of the photos and indexes the rest."""
    return [
        Trial([each for number, each in enumerate(samples) if number not in held], [samples[n] for n in sorted(held)])
        for held in held_back([sample.landmark for sample in samples], folds)
    ]


def held_back(landmarks: Sequence[str | None], folds: int) -> list[set[int]]:
    """For photos of these landmarks, the numbers of those that each fold holds back. No fold is empty.

    Every photo is held back once, unless it is its landmark's only one, and every landmark stays in every index.
    Files that sort together were often taken together, and would find each other too easily, so they share a fold.
    """
    photos_of = defaultdict(list)
    for number, landmark in enumerate(landmarks):
        photos_of[landmark].append(number)
    parts: dict[int, set[int]] = defaultdict(set)
    turn = 0
    for photos in photos_of.values():
        if len(photos) > 1:
            runs = min(folds, len(photos))
            for order, number in enumerate(photos):
                parts[(turn + order * runs // len(photos)) % folds].add(number)
            turn += runs
    return list(parts.values())
