"""Accuracy against bytes, drawn with matplotlib and no display."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator

_PANELS = {"map": "Mean average precision", "top1": "Best photo is right", "named": "Named rightly"}


@dataclass(frozen=True)
class Curve:
    points: Sequence[Mapping[str, Any]]  # with fields of `Figures`; one that is missing is not drawn
    colour: str = "tab:blue"
    line: str = "-"
    marker: str = "o"


def draw_accuracy(curves: Mapping[str, Curve], target: Path) -> None:
    """One panel for each figure, and one line for each curve, by its label. The suffix of `target` gives the format."""
    figure = Figure(figsize=(11, 4.8 if len(curves) > 1 else 3.8), dpi=130, layout="constrained")
    panels = figure.subplots(1, len(_PANELS), sharex=True, sharey=True)
    for axes, (name, title) in zip(panels, _PANELS.items(), strict=True):
        for label, curve in curves.items():
            sizes, values = ([point.get(field) for point in curve.points] for field in ("bytes", name))
            axes.plot(sizes, values, label=label, color=curve.colour, linestyle=curve.line, marker=curve.marker, ms=4.5)
        axes.set(title=title, xlabel="Bytes sent", ylim=(0, 1.02))
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_locator(LogLocator(base=2, numticks=7))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size:,.0f}"))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    if len(curves) > 1:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(target)
