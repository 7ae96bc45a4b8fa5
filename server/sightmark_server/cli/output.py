"""All that the commands print. Names come from files and servers, so none is read as markup or a terminal escape."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cache

import typer

# Control characters, line separators, and the marks that make a terminal write backwards.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """One line, with what a terminal would act on spelled out."""
    flat = re.sub(r"[\r\n\t]+", " ", str(text))
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), flat)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, default=datetime.isoformat), flush=True)


def warn(text: str) -> None:
    _complain("warning", "yellow", text)


def fail(text: str) -> None:
    _complain("error", "red", text)


def _complain(label: str, colour: str, text: str) -> None:
    typer.echo(f"{typer.style(label, fg=colour, bold=True)}: {printable(text)}", err=True)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Nothing is cut or folded, so that an id can be copied and a row found with grep."""
    from rich.cells import cell_len

    lines = [["" if cell is None else printable(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, cells in enumerate(lines):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        typer.secho("  ".join(padded).rstrip(), bold=number == 0 or None)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and nothing in a pipe. Call the result with the work done and the total."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn

    title = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=None)
        # After the last item there is often more to do, of unknown length: the spinner must not stop.
        yield lambda done, total: bar.update(task, completed=min(done, total * 0.99), total=total)


@contextmanager
def progress_on_demand(label: str) -> Iterator[Callable[[int, int], None]]:
    """As `progress`, for work that is seldom needed: there is no bar until there is something to show."""
    with ExitStack() as stack:
        start = cache(lambda: stack.enter_context(progress(label)))
        yield lambda done, total: start()(done, total)


def confirm(question: str, *, yes: bool) -> None:
    """Go on only with `--yes` or the user's consent."""
    if yes:
        return
    try:
        typer.confirm(printable(question), abort=True, err=True)
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        typer.echo(err=True)
        raise typer.TyperException("not confirmed, so nothing was changed; in a script, pass --yes") from None
