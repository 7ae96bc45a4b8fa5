"""`sightmark evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sightmark.signature.limits import DEFAULT_BYTES, MAX_BYTES, MIN_BYTES
from sightmark_server.cli.importing import show_skipped
from sightmark_server.cli.local import library
from sightmark_server.cli.options import NoPosition
from sightmark_server.cli.output import counted, progress, say, say_json, table, warn
from sightmark_server.evaluation import DEFAULT_BUDGETS, DEFAULT_FOLDS

if TYPE_CHECKING:
    from sightmark_server.evaluation.figures import Figures
    from sightmark_server.evaluation.folders import Evaluation

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_ROWS = 15
_SHARES = {
    "mAP": "map",
    "top-1": "top1",
    "named": "named",
    "misnamed": "misnamed",
    "named, half": "named_half",
    "neighbours": "neighbours",
    "strangers": "strangers",
}


def evaluate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Reference photos, as `import` takes them: DIR/LANDMARK/*.")],
    queries: Annotated[
        Path | None, Option(metavar="DIR", help="Ask about these photos, DIR/LANDMARK/*, and index all the others.")
    ] = None,
    background: Annotated[Path | None, Option(metavar="DIR", help="Photos to index that are never named.")] = None,
    strangers: Annotated[Path | None, Option(metavar="DIR", help="Photos to ask about that must get no name.")] = None,
    budgets: Annotated[
        list[int] | None,
        Option(
            "--bytes",
            min=MIN_BYTES,
            max=MAX_BYTES,
            metavar="N",
            help=f"A size of signature to try; repeat for several. By default: {', '.join(map(str, DEFAULT_BUDGETS))}.",
        ),
    ] = None,
    folds: Annotated[
        int, Option(min=2, metavar="N", help="Without --queries, hold back one part in N at a time.")
    ] = DEFAULT_FOLDS,
    sift_only: Annotated[bool, Option("--sift-only", help="Do not use the installed model.")] = False,
    no_position: NoPosition = False,
    plot: Annotated[
        Path, Option(dir_okay=False, metavar="FILE", help="Where to draw accuracy against bytes: PNG, SVG or PDF.")
    ] = Path("sightmark-accuracy.png"),
    as_json: Annotated[bool, Option("--json", help="Print every figure as one line of JSON.")] = False,
) -> None:
    """Measure how well your photos work, and find weak landmarks.

    Each photo is asked about while an index holds the others. The indexes are temporary: your cities stay as they are.
    """
    if plot.suffix.lower() not in PLOT_SUFFIXES:
        raise BadParameter(f"the name must end in one of {', '.join(PLOT_SUFFIXES)}", param_hint="--plot")
    if not plot.parent.is_dir():
        raise BadParameter(f"there is no folder {plot.parent}", param_hint="--plot")
    with library() as guide, progress("Evaluating") as advance:
        from sightmark_server.evaluation.plot import Curve, draw_accuracy

        evaluation = guide.evaluate(
            folder,
            queries=queries,
            background=background,
            strangers=strangers,
            budgets=budgets or DEFAULT_BUDGETS,
            folds=folds,
            sift_only=sift_only,
            use_position=not no_position,
            progress=advance,
        )
    for warning in evaluation.warnings:
        warn(warning)
    try:
        draw_accuracy({"": Curve([vars(figures) for figures in evaluation.budgets.values()])}, plot)
    finally:  # the figures took long, and are worth having without their plot
        if as_json:
            say_json(asdict(evaluation) | {"skipped": [skipped._asdict() for skipped in evaluation.skipped]})
        else:
            _show(evaluation)
    if not as_json:
        say()
        say(f"Accuracy against bytes is drawn in {plot}.")


def _show(evaluation: "Evaluation") -> None:
    budgets = evaluation.budgets
    usual = min(budgets, key=lambda budget: abs(budget - DEFAULT_BYTES))
    how = f"holding back one of {evaluation.folds} parts at a time" if evaluation.folds > 1 else "all in one index"
    say(f"{counted(evaluation.photos, 'photo')} of {counted(evaluation.landmarks, 'landmark')}, {how}.")
    means = "SIFT and the learned model" if evaluation.model else "SIFT alone"
    say(f"Asked about {counted(budgets[usual].queries, 'photo')}, with {means}.")
    if evaluation.located:
        say(f"A position was used for {counted(evaluation.located, 'photo')}; --no-position measures without.")
    say()
    rows = ([budget, *(_share(getattr(each, name)) for name in _SHARES.values())] for budget, each in budgets.items())
    table(["bytes", *_SHARES], rows)
    say()
    say("Named: the answer was right. Misnamed: it was another landmark. Half: only every other landmark was indexed.")
    say("Neighbours: photos of landmarks that were left out got a name. Strangers: photos in --strangers got one.")
    say()
    say("Recall@R: the share of a landmark's photos that come among the first R.")
    rows = ([budget, *map(_share, each.recall.values())] for budget, each in budgets.items())
    table(["bytes", *(f"R={top}" for top in budgets[usual].recall)], rows)
    _show_details(budgets[usual], usual)
    if evaluation.untested:
        say()
        say(f"Not tested, for want of a photo to ask about: {', '.join(evaluation.untested)}.")
    show_skipped(evaluation.skipped)


def _show_details(figures: "Figures", budget: int) -> None:
    _section(
        f"Weak landmarks at {budget} bytes",
        "Add photos of these, taken from where visitors stand.",
        ["landmark", "asked", "named", "misnamed", "mAP"],
        [
            [each.landmark, each.queries, *map(_share, (each.named, each.misnamed, each.map))]
            for each in figures.landmarks
            if each.weak
        ],
    )
    _section(
        f"Confused landmarks at {budget} bytes",
        "Look for photos that show both, or are in the wrong folder.",
        ["landmark", "taken for", "as best guess", "as the answer"],
        [[each.landmark, each.taken_for, each.guessed, each.misnamed] for each in figures.confusions],
    )
    _section(
        f"Neighbours that got a name at {budget} bytes",
        "So may unlisted buildings like them: list those too.",
        ["left out", "taken for", "times"],
        [[each.landmark, each.taken_for, each.misnamed] for each in figures.look_alikes],
    )
    _section(
        f"Best guesses by confidence at {budget} bytes",
        "The last two columns should be close.",
        ["confidence", "guesses", "mean", "right"],
        [
            [f"{band.low:.2f} to {band.high:.2f}", band.guesses, _share(band.confidence), _share(band.right)]
            for band in figures.calibration
        ],
    )


def _section(title: str, advice: str, headers: list[str], rows: list[list[object]]) -> None:
    say()
    say(f"{title}. {advice}" if rows else f"{title}: none.")
    if rows:
        table(headers, rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        say(f"... and {len(rows) - _MOST_ROWS:,} more; --json lists them all.")


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
