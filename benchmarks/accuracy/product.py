"""Sightmark's own curves, with the figures of `sightmark evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from benchmarks.accuracy.photo_sets import Describer, PhotoSets
from benchmarks.accuracy.samples import Sample
from benchmarks.accuracy.splits import Split
from benchmarks.accuracy.trials import Method, run_trials
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.scheme_names import Measure, SchemeName
from sightmark.search.index.entry import Entry, describe_reference
from sightmark.signature.limits import MAX_BYTES
from sightmark.signing import Query, describe_query
from sightmark_server.evaluation.outcomes import Outcome
from sightmark_server.learning.training import train_vocabulary
from sightmark_server.model.install import prepared_model

BUDGETS = (32, 64, 128, 256, 512, 1024, 4096)
HARD_BUDGETS = (128, 512, 4096)
PRINTED_BUDGETS = (128, 512, 1024, MAX_BYTES)  # the last holds every region, as in the paper


def default(photos: PhotoSets, *, boosted: bool = True, budgets: Sequence[int] = BUDGETS) -> list[list[Outcome]]:
    vocabulary = default_vocabulary()
    return _measured(_splits(photos, "default", vocabulary), Method(vocabulary, boosted=boosted), budgets)


def learned(photos: PhotoSets, *, budgets: Sequence[int] = BUDGETS) -> list[list[Outcome]]:
    vocabulary, model = default_vocabulary(), learned_model()
    vectors = Describer("model", model.describe)
    world = [*photos.background(vectors), *photos.strangers(vectors)]
    local = (part(city, vectors) for city in photos.cities for part in (photos.references, photos.queries))
    vector_of = {sample.digest: sample.description for samples in (world, *local) for sample in samples}

    def entries(samples: Sequence[Sample[Entry]]) -> list[Sample[Entry]]:
        return [each.described_as(each.description.with_code(vector_of[each.digest])) for each in samples]

    def queries(samples: Sequence[Sample[Query]]) -> list[Sample[Query]]:
        coded = (replace(each.description, vector=vector_of[each.digest], model_tag=model.tag) for each in samples)
        return [each.described_as(query) for each, query in zip(samples, coded, strict=True)]

    splits = [
        Split(
            entries(each.references), queries(each.queries), entries(each.background), queries(each.strangers), each.log
        )
        for each in _splits(photos, "default", vocabulary)
    ]
    return _measured(splits, Method(vocabulary, model.id), budgets)


def printed(photos: PhotoSets, scheme: SchemeName, measure: Measure) -> list[list[Outcome]]:
    vocabulary = photos.trained(scheme, "world/vocabulary", train_vocabulary, scheme=scheme)
    method = Method(vocabulary, measure=measure, boosted=False)
    return _measured(_splits(photos, scheme, vocabulary), method, PRINTED_BUDGETS)


def describers(name: str, vocabulary: Vocabulary) -> tuple[Describer[Entry], Describer[Query]]:
    return (
        Describer(f"{name}/as-reference", partial(describe_reference, vocabulary=vocabulary)),
        Describer(f"{name}/as-query", partial(describe_query, vocabulary=vocabulary)),
    )


def _splits(photos: PhotoSets, name: str, vocabulary: Vocabulary) -> list[Split]:
    """One for each city. The strangers are shared out among them."""
    as_reference, as_query = describers(name, vocabulary)
    background, strangers = photos.background(as_reference), photos.strangers(as_query)
    return [
        Split(
            photos.references(city, as_reference),
            photos.queries(city, as_query),
            background,
            strangers[turn :: len(photos.cities)],
            photos.log(city, as_query) if vocabulary.scheme == "keypoints" else (),
        )
        for turn, city in enumerate(photos.cities)
    ]


def _measured(splits: list[Split], method: Method, budgets: Sequence[int]) -> list[list[Outcome]]:
    return list(run_trials(splits + [split.halved() for split in splits], method, budgets).values())


def learned_model() -> Model:
    with prepared_model() as path:
        return Model.load(path)
