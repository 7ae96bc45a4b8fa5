"""The JSON that the API takes. The service judges the values; these models only give them their shape."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from sightmark.geo import Position

# A constraint makes pydantic read the text as UTF-8, and so refuse JSON's lone surrogates.
Text = Annotated[str, Field(min_length=0)]
NewId = Annotated[
    Text | None,
    Field(
        description="What paths call it by, for good. Without one, it gets its name, with a number if that is taken."
    ),
]
Translations = Annotated[
    dict[Text, Text | None], Field(description="Translations, by language. Null removes one, and those left out stay.")
]


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    def fields(self) -> Any:
        """What the request sets besides the id, as the service's keywords."""
        return {name: getattr(self, name) for name in self.model_fields_set - {"id"}}


class Degrees(Edit):
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)


def _position(given: Degrees | str) -> Position:
    return Position.parse(given) if isinstance(given, str) else Position(given.lat, given.lon)


GivenPosition = Annotated[
    Annotated[Degrees | Text, AfterValidator(_position)] | None,
    Field(
        description="Degrees, also as the text `LAT,LON`. Null derives it.", examples=[{"lat": 51.752, "lon": -1.258}]
    ),
]


class CityEdit(Edit):
    """Fields that are left out stay as they are."""

    name: Text = Field(default_factory=str, description="What visitors call it.", examples=["Oxford"])
    centre: GivenPosition = None
    language: Text | None = Field(default=None, description="That of its landmarks' default text.", examples=["en"])
    takes_offers: bool = Field(default_factory=bool, description="Lets visitors offer photos.", examples=[False])


class NewCity(CityEdit):
    """It needs an id or a name. Each defaults to the other."""

    id: NewId = Field(default=None, examples=["oxford"])


class LandmarkEdit(Edit):
    """Fields that are left out stay as they are."""

    name: Text = Field(default_factory=str, description="What visitors are told it is.", examples=["All Souls"])
    description: Text = Field(
        default_factory=str, description="What they read about it.", examples=["A college of fellows, founded in 1438."]
    )
    names: Translations = Field(default_factory=dict, examples=[{"ja": "オール・ソウルズ"}])
    descriptions: Translations = Field(default_factory=dict, examples=[{"nl": "Een college uit 1438."}])
    link: Text | None = Field(
        default=None,
        description="Where they can read more; null removes it.",
        examples=["https://example.org/all-souls"],
    )
    position: GivenPosition = None
    cover: Text | None = Field(default=None, description="One of its photos; null for its first.", examples=[None])


class NewLandmark(LandmarkEdit):
    """It needs an id or a name. Each defaults to the other."""

    id: NewId = Field(default=None, examples=["all_souls"])


class PhotoEdit(Edit):
    """Fields that are left out stay as they are."""

    landmark: Text | None = Field(
        None, description="The id or name of a landmark to move to, or null for the background.", examples=["all_souls"]
    )
    hidden: bool = Field(default_factory=bool, description="Keeps the picture from visitors.", examples=[False])


class Feedback(Edit):
    right: bool = Field(description="Whether the answer was.", examples=[False])
    landmark: Text | None = Field(
        default=None,
        description="What it really was, if known. Give it also with `right`, if the exact position changed the name.",
        examples=["all_souls"],
    )


class Acceptance(Edit):
    """With neither field, the visitor's word counts."""

    landmark: Text | None = Field(default=None, description="The id of a landmark.", examples=[None])
    name: Text | None = Field(default=None, description="A landmark's name. A new one is made.", examples=["All Souls"])
