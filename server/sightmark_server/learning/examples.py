"""Past queries with their answers, which boosting learns from."""

from dataclasses import dataclass

from sightmark.photos import Photo
from sightmark.signature import Signature
from sightmark.signing import Query, describe_query
from sightmark.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Example:
    landmark_id: int
    asked: Query | Signature  # an operator's whole photo, or the signature that someone anonymous sent
    place: int | None = None  # in the index, if the photo is itself a reference


def example_from_photo(photo: Photo, vocabulary: Vocabulary, landmark_id: int) -> Example:
    return Example(landmark_id, describe_query(photo, vocabulary))


def example_from_signature(signature: Signature, landmark_id: int) -> Example:
    return Example(landmark_id, signature)
