"""The results: kept in a file, so that one method can be measured again alone, and shown in the docs."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from benchmarks.accuracy.methods import METHODS, Contender
from sightmark_server.evaluation.figures import summarise
from sightmark_server.evaluation.outcomes import Outcome
from sightmark_server.evaluation.plot import Curve, draw_accuracy

Point: TypeAlias = dict[str, float | None]
Results: TypeAlias = Mapping[str, Sequence[Point]]

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs/accuracy.md"
PLOT = PAGE.parent / "images/accuracy.png"

_RANKING = {"bytes": "bytes", "map": "mAP", "top1": "top-1"}
_NAMING = {name: name.replace("_", ", ") for name in ("named", "misnamed", "neighbours", "strangers")}


def point_of(outcomes: Sequence[Outcome], method: Contender) -> Point:
    values = vars(summarise(outcomes))
    return {name: None if (value := values[name]) is None else round(value, 3) for name in _columns(method)}


def stored() -> Results:
    results: Results = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    return results


def publish(new: Results) -> None:
    merged = {**stored(), **new}
    results = {name: merged[name] for name in METHODS if name in merged}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), results), encoding="utf-8")
    styled = ((METHODS[name], points) for name, points in results.items())
    if curves := {method.label: Curve(points, *method.style) for method, points in styled if method.style}:
        PLOT.parent.mkdir(exist_ok=True)
        draw_accuracy(curves, PLOT)


def with_tables(page: str, results: Results) -> str:
    """The page with each table filled in, between `<!-- NAME -->` and `<!-- end -->`."""

    def filled(marker: re.Match[str]) -> str:
        own = {name: points for name, points in results.items() if METHODS[name].table == marker[1]}
        return f"<!-- {marker[1]} -->\n{table(own) if own else 'Not measured yet.'}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", filled, page, flags=re.DOTALL)


def table(results: Results, *, every_point: bool = False) -> str:
    columns = _columns(METHODS[next(iter(results))])
    rows = [["method", *columns.values()], ["---", *["---:"] * len(columns)]]
    for name, points in results.items():
        for number, point in enumerate(points if every_point else [points[at] for at in METHODS[name].shown]):
            rows.append(["" if number else METHODS[name].label, *(_cell(column, point[column]) for column in columns)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _columns(method: Contender) -> dict[str, str]:
    return _RANKING | _NAMING if method.names_landmarks else _RANKING


def _cell(column: str, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if column == "bytes" else f"{value:.3f}"
