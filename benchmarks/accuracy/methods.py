"""Everything that is measured, by its name on the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import get_args

from benchmarks.accuracy import bags, product, scenes, vlad
from benchmarks.accuracy.photo_sets import PhotoSets
from sightmark.scheme_names import Measure, SchemeName
from sightmark_server.evaluation.outcomes import Outcome


@dataclass(frozen=True)
class Contender:
    label: str
    table: str  # of docs/accuracy.md
    measure: Callable[[PhotoSets], list[list[Outcome]]]  # the outcomes for each point of its curve
    style: tuple[str, str, str] | None = None  # colour, line and marker in the plot
    shown: tuple[int, ...] = (-1,)  # the points that stand in the table

    @property
    def names_landmarks(self) -> bool:
        return self.table in ("sightmark", "hard")


def _in_hard_cities(measure: Callable[..., list[list[Outcome]]], photos: PhotoSets) -> list[list[Outcome]]:
    return measure(photos.hard, budgets=product.HARD_BUDGETS)


_PRINTED: dict[SchemeName, str] = {"multi-layer": "tab:orange", "multi-size": "tab:red"}
_LINES: dict[Measure, str] = {"chi-square": "-", "cosine": ":"}

METHODS = {
    "learned": Contender("With the model", "sightmark", product.learned, ("tab:green", "-", "o"), (1, 4, 6)),
    "default": Contender(
        "SIFT", "sightmark", partial(product.default, boosted=True), ("tab:blue", "-", "o"), (2, 4, 6)
    ),
    "unboosted": Contender(
        "SIFT, not boosted", "sightmark", partial(product.default, boosted=False), ("tab:blue", "--", "."), (2, 4)
    ),
    "hard-learned": Contender("With the model", "hard", partial(_in_hard_cities, product.learned), shown=(0, 1, 2)),
    "hard-default": Contender("SIFT", "hard", partial(_in_hard_cities, product.default), shown=(0, 1, 2)),
    **{
        f"{scheme}-{measure}": Contender(
            f"{scheme.capitalize()}, {measure}",
            "baselines",
            partial(product.printed, scheme=scheme, measure=measure),
            (colour, line, "."),
        )
        for scheme, colour in _PRINTED.items()
        for measure, line in _LINES.items()
    },
    "bag": Contender("Whole bag of words", "baselines", partial(bags.in_cities, share=1), ("black", "", "s")),
    "top-idf": Contender(
        "Top 20% of words by idf", "baselines", partial(bags.in_cities, share=0.2), ("black", "", "^")
    ),
    "vlad": Contender("VLAD", "baselines", vlad.in_cities, ("tab:gray", "-", "d"), (3, 4)),
    **{
        f"scenes-{scheme.replace('keypoints', 'bag')}-{measure}": Contender(
            f"{scheme.replace('keypoints', 'plain bag').capitalize()}, {measure}",
            "scenes",
            partial(scenes.in_scenes, scheme=scheme, measure=measure),
        )
        for scheme in get_args(SchemeName)
        for measure in _LINES
    },
}
