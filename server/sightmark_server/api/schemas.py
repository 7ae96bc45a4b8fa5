"""The JSON that the API returns. Most models are read off the service's records, attribute by attribute."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WrapSerializer, with_config

from sightmark import geo
from sightmark.answer import Answer, Match
from sightmark.scheme_names import SchemeName


def shortened(answer: Answer) -> Answer:
    """With short numbers, since every byte of an answer crosses a slow network."""
    references = tuple(replace(each, score=float(f"{each.score:.3g}")) for each in answer.references)
    match, candidates = answer.match and _short_match(answer.match), tuple(map(_short_match, answer.candidates))
    return replace(answer, match=match, references=references, candidates=candidates)


def _short_match(match: Match) -> Match:
    region: Any = match.region and tuple(round(edge, 3) for edge in match.region)
    position = match.position and _short_position(match.position)
    log_odds = match.log_odds and round(match.log_odds, 3)
    return replace(match, confidence=round(match.confidence, 3), position=position, region=region, log_odds=log_odds)


def _short_position(position: geo.Position) -> geo.Position:
    return geo.Position(round(position.lat, 6), round(position.lon, 6))


def _show_degrees(schema: dict[str, Any]) -> None:
    schema.pop("description", None)
    schema["properties"]["lat"]["examples"], schema["properties"]["lon"]["examples"] = [51.7532], [-1.2531]


with_config(json_schema_extra=_show_degrees)(geo.Position)
Position = Annotated[geo.Position, AfterValidator(_short_position)]
Fraction = Annotated[float, AfterValidator(lambda value: round(value, 3))]
LandmarkId = Annotated[str, Field(examples=["all_souls"])]
PhotoId = Annotated[str, Field(examples=["17"])]
QueryId = Annotated[str, Field(description="Names the query in feedback.", examples=["azeFvkY2v0aQx7LwR1cT9mPq"])]
Language = Annotated[str | None, Field(description="A BCP 47 tag; null if the city states none.", examples=["en"])]
Name = Annotated[str | None, Field(description="Today's; null for none, or a deleted one.", examples=["All Souls"])]
Cursor = Annotated[str | None, Field(description="The `after` of the next page; null on the last.", examples=[None])]


class Schema(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class City(Schema):
    id: str = Field(examples=["oxford"])
    name: str = Field(examples=["Oxford"])
    language: Language
    centre: Position | None
    radius_km: Annotated[float, AfterValidator(lambda km: round(km, 2))] = Field(examples=[15])
    scheme: SchemeName
    vocabulary: str = Field(description="Cities that share one take the same signature.", examples=["5c1e0b7a92d4f368"])
    landmarks: int = Field(examples=[11])
    photos: int = Field(examples=[240])
    takes_offers: bool = Field(description="Whether visitors may offer the photo of a miss.", examples=[False])


class EditedCity(City):
    warnings: list[str] = Field(description="Why the new centre may be a slip.", examples=[[]])


class Cities(Schema):
    cities: list[City]
    next: Cursor


class BriefLandmark(Schema):
    id: LandmarkId
    name: str = Field(examples=["All Souls"])
    name_language: Language
    position: Position | None
    cover: PhotoId | None = Field(description="A photo to show it by; null if it has none that is not hidden.")


class BriefLandmarks(Schema):
    landmarks: list[BriefLandmark]
    next: Cursor


class Landmark(BriefLandmark):
    description: str = Field(examples=["A college of fellows, founded in 1438."])
    description_language: Language
    link: str | None = Field(examples=["https://example.org/all-souls"])
    photos: int = Field(examples=[24])


class EditableLandmark(Landmark):
    """With the default text, whatever `Accept-Language` says, and every translation."""

    names: dict[str, str] = Field(examples=[{"ja": "オール・ソウルズ"}])
    descriptions: dict[str, str] = Field(examples=[{"nl": "Een college uit 1438."}])
    cover_chosen: bool = Field(description="False while its first photo stands in.", examples=[False])


class Landmarks(Schema):
    landmarks: list[Landmark]
    next: Cursor


class Photo(Schema):
    id: PhotoId
    landmark: LandmarkId | None = Field(description="Null for a background photo.")
    landmark_name: str | None = Field(examples=["All Souls"])
    name: str = Field(description="Of the file that it came from.", examples=["IMG_0042.jpg"])
    keypoints: int = Field(examples=[1500])
    hidden: bool = Field(description="It is searched, but visitors get no picture of it.", examples=[False])


class Photos(Schema):
    photos: list[Photo]
    next: Cursor


class Upload(Schema):
    photo: Photo
    added: bool = Field(description="False if the same file was already there.", examples=[True])
    warnings: list[str] = Field(examples=[[]])


class Picture(Schema):
    url: str = Field(description="A data URL.", examples=["data:image/jpeg;base64,/9j/4AAQ"])
    width: int = Field(examples=[640])
    height: int = Field(examples=[480])


class Grouping(Schema):
    url: str = Field(description="A PNG to lay over the photo, as a data URL.", examples=["data:image/png;base64,iVBO"])
    regions: int = Field(examples=[310])
    main: int = Field(examples=[188])
    keypoints: int = Field(description="Those that no earlier grouping filtered out.", examples=[740])


class Explanation(Schema):
    """Coordinates are fractions of a picture's width and height."""

    answer: Annotated[Answer, WrapSerializer(lambda answer, _: {"candidates": []} | shortened(answer).to_dict())]
    city_name: str = Field(examples=["Oxford"])
    landmark_names: dict[str, str] = Field(
        description="Those of the answer's `references`, by id.", examples=[{"all_souls": "All Souls"}]
    )
    photo: Picture
    reference: Picture | None = Field(
        description="The match's best reference photo, or else the best of all. Without the token it is a thumbnail, "
        "and null for a background or hidden photo."
    )
    keypoints: list[tuple[Fraction, Fraction]] = Field(description="Those in the signature.", examples=[[[0.4, 0.3]]])
    matches: list[tuple[Fraction, Fraction, Fraction, Fraction]] = Field(
        description="x and y in the photo, then in the reference.", examples=[[[0.4, 0.3, 0.52, 0.28]]]
    )
    groupings: list[Grouping] = Field(description="The levels of the Hilbert scan based tree, finest first.")


class Query(Schema):
    id: QueryId
    time: datetime = Field(examples=["2026-05-04T10:15:00Z"])
    bytes: int = Field(examples=[498])
    landmark: LandmarkId | None = Field(description="The answer; null for not known.")
    confidence: Fraction | None = Field(examples=[0.99])
    right: bool | None = Field(description="The feedback, if any.", examples=[True])
    true_landmark: str | None = Field(description="What the feedback says it was.", examples=[None])
    guess: str | None = Field(description="The likeliest landmark, where none was named.", examples=[None])
    guess_confidence: Fraction | None = Field(examples=[None])
    position: Position | None = Field(description="Where it was asked, to about a kilometre, if that was sent.")
    landmark_name: Name
    true_landmark_name: Name
    guess_name: Name


class Queries(Schema):
    queries: list[Query]
    next: Cursor


class OfferedPhoto(Schema):
    id: str = Field(examples=["52"])
    time: datetime = Field(examples=["2026-05-04T10:15:00Z"])
    name: str = Field(description="What the visitor says it shows. It may be empty.", examples=["All Souls"])
    landmark: LandmarkId | None = Field(description="The one of that name or, with no name, the one in the feedback.")
    guess: LandmarkId | None = Field(description="The query's answer, or its best guess if that was a fair one.")
    position: Position | None = Field(description="The query's, to about a kilometre.")
    landmark_name: Name
    guess_name: Name


class Offers(Schema):
    offers: list[OfferedPhoto]
    next: Cursor


class Statistics(Schema):
    """Counts over the queries that the log still holds."""

    queries: int = Field(examples=[1200])
    named: int = Field(examples=[1010])
    right: int = Field(examples=[85])
    wrong: int = Field(examples=[3])


class Named(Schema):
    id: LandmarkId
    name: str = Field(examples=["All Souls"])


class Demand(Named):
    photos: int = Field(examples=[4])
    asked: int = Field(description="It was the answer and not marked wrong, or visitors said it was.", examples=[120])
    reported: int = Field(description="Of those, the ones that were missed or named wrongly.", examples=[6])
    nearly: int = Field(description="Further misses, of which it was the one fair guess.", examples=[14])


class Confusion(Schema):
    landmarks: tuple[Named, Named]
    corrected: int = Field(description="One was the answer, and the visitor said the other.", examples=[3])
    undecided: int = Field(description="Misses of which both were fair guesses.", examples=[11])


class Misses(Schema):
    """Each list has its first 20."""

    queries: int = Field(examples=[1200])
    missed: int = Field(examples=[190])
    wrong: int = Field(description="Named, and marked wrong.", examples=[3])
    most_asked: list[Demand]
    need_photos: list[Demand]
    confused: list[Confusion]


class MissGroup(Schema):
    missed: int = Field(examples=[12])
    wrong: int = Field(examples=[1])
    last: datetime = Field(examples=["2026-05-04T10:15:00Z"])
    position: Position | None = Field(description="The most frequent, to about a kilometre.")
    guess: Named | None = Field(description="The likeliest landmark.")
    guess_confidence: Fraction | None = Field(description="Its mean over the group.", examples=[0.31])
    mistaken_for: Named | None = Field(description="The most frequent of its wrong answers.")
    said: Named | None = Field(description="What visitors most often said it was.")
    said_by: int = Field(description="How many did.", examples=[2])
    now_named: Named | None = Field(description="The answer that its most typical query would get today.")
    offers: list[str] = Field(description="The ids of its offered photos.", examples=[["52"]])
    queries: list[QueryId]


class MissGroups(Schema):
    groups: list[MissGroup]


class BoostReport(Schema):
    published: bool = Field(description="False when the old list was kept.", examples=[True])
    list_id: str = Field(examples=["5c1e0b7a92d4f368"])
    words: int = Field(examples=[2400])
    score_before: Fraction = Field(examples=[0.71])
    score_after: Fraction = Field(examples=[0.74])
    held_back: int = Field(description="The photos that both lists were scored on.", examples=[60])
    logged: int = Field(description="The logged queries that were learned from.", examples=[85])


class PastBoost(BoostReport):
    time: datetime = Field(description="When it ended.", examples=["2026-05-04T10:15:00Z"])


class Boosting(Schema):
    running: bool = Field(description="Whether a boost that was asked for is under way.", examples=[False])
    last: PastBoost | None = Field(description="Also of one that the server or an import began by itself.")


class Model(Schema):
    id: str = Field(description="The SHA-256 of the file.", examples=["9f2b" * 16])
    bytes: int = Field(examples=[23_000_000])


class Pairing(Schema):
    server: str = Field(examples=["https://192.168.1.20:8000"])
    link: str = Field(examples=["sightmark://pair?server=https%3A%2F%2F192.168.1.20%3A8000"])
    qr: str = Field(description="The link as a QR code, in a data URL.", examples=["data:image/png;base64,iVBO"])
    warnings: list[str] = Field(description="Why a phone may not connect.", examples=[[]])


class Poster(Pairing):
    link: str = Field(description="The city's guide.", examples=["https://example.org/guide/oxford#key=5c1e0b7a"])
    words: dict[str, dict[str, str]] = Field(
        description="Its texts, by language.", examples=[{"en": {"title": "What are you looking at?"}}]
    )


class Status(Schema):
    status: str = Field(examples=["ok"])
