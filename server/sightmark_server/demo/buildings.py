"""Who is who in the demo town. None of it exists: the town lies in the middle of the Atlantic."""

from dataclasses import dataclass
from typing import Literal

from sightmark.geo import Position

CENTRE = Position(35.0, -40.0)


@dataclass(frozen=True)
class Building:
    id: str
    name: str
    description: str
    position: Position
    colours: tuple[str, str]  # of the wall, and of roof and woodwork
    roof: Literal["tower", "dome", "pediment", "steps", "battlements", "mansard"]
    window: Literal["round", "pointed", "square", "porthole"]
    bays: int
    floors: int

    @property
    def link(self) -> str:
        return f"https://example.org/demoville/{self.id}"


LANDMARKS = (
    Building(
        "clock_tower",
        "Clock Tower",
        "The tallest building in town. Its clock has been right twice a day since it was drawn.",
        Position(35.0006, -40.0004),
        ("#e3b98a", "#8c3b2e"),
        "tower",
        "pointed",
        bays=3,
        floors=2,
    ),
    Building(
        "town_hall",
        "Town Hall",
        "Seat of the council, with a mosaic for each of the town's imaginary guilds.",
        Position(35.0019, -39.9981),
        ("#efe3c8", "#35597a"),
        "pediment",
        "square",
        bays=5,
        floors=3,
    ),
    Building(
        "observatory",
        "Observatory",
        "A copper dome on the hill. Open on clear nights, which here is all of them.",
        Position(35.0071, -40.0052),
        ("#cfd9e0", "#2f7f73"),
        "dome",
        "porthole",
        bays=4,
        floors=2,
    ),
    Building(
        "cafe_lumiere",
        "Café Lumière",
        "A gabled merchant's house, now the place for coffee by the harbour.",
        Position(34.9978, -39.9969),
        ("#e9a9a0", "#4f3a5e"),
        "steps",
        "square",
        bays=3,
        floors=3,
    ),
    Building(
        "old_fort",
        "Old Fort",
        "Built to guard the harbour, and never once attacked.",
        Position(34.9942, -40.0038),
        ("#bdb5a2", "#7a2f35"),
        "battlements",
        "round",
        bays=5,
        floors=2,
    ),
    Building(
        "grand_theatre",
        "Grand Theatre",
        "Four hundred seats behind a front of painted tiles.",
        Position(35.0002, -40.0047),
        ("#f0d27a", "#3d4a63"),
        "mansard",
        "round",
        bays=4,
        floors=3,
    ),
)

UNKNOWN_POSITION = Position(35.0011, -39.9990)
