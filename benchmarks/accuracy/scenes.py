"""The HS-BoF paper's test on 13 categories of scene. As there, each codebook is trained on the reference photos."""

from benchmarks.accuracy.bags import search_bags
from benchmarks.accuracy.photo_sets import PhotoSets
from benchmarks.accuracy.product import describers
from benchmarks.accuracy.splits import Split
from benchmarks.accuracy.trials import Method, run_trials
from sightmark.scheme_names import Measure, SchemeName
from sightmark.signature.limits import MAX_BYTES
from sightmark_server.evaluation.outcomes import Outcome
from sightmark_server.learning.training import train_vocabulary

WORDS = 10_000


def in_scenes(photos: PhotoSets, scheme: SchemeName, measure: Measure) -> list[list[Outcome]]:
    """The scheme "keypoints" stands for a plain bag of features here."""
    name = f"scenes-{scheme}"
    vocabulary = photos.trained(name, "scenes/reference", train_vocabulary, scheme=scheme, words=WORDS)
    as_reference, as_query = describers(name, vocabulary)
    queries = photos.described("scenes/test", as_query)
    if scheme == "keypoints":
        return [search_bags(photos.described("scenes/reference", as_query), queries, measure)]
    split = Split(photos.described("scenes/reference", as_reference), queries)
    return list(run_trials([split], Method(vocabulary, measure=measure, boosted=False), [MAX_BYTES]).values())
