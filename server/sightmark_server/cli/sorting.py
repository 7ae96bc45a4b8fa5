"""`sightmark sort`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sightmark_server.cli.importing import show_skipped
from sightmark_server.cli.local import library
from sightmark_server.cli.options import Workers
from sightmark_server.cli.output import counted, progress, say


def sort(
    folder: Annotated[Path, Argument(metavar="DIR", help="A heap of photos, such as a camera roll.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder for the copies.")],
    sift_only: Annotated[bool, Option("--sift-only", help="Do not use the learned model.")] = False,
    workers: Workers = None,
) -> None:
    """Group photos by what they show, into folders to rename and import.

    The photos are only read, and nothing is overwritten.
    """
    from sightmark_server.importing.folders.scan import CONTACT_SHEET, TABLE, UNSORTED

    with library() as guide, progress("Sorting") as advance:
        report = guide.sort_folder(folder, output, sift_only=sift_only, workers=workers, progress=advance)
    grouped = counted(sum(len(group.photos) for group in report.groups), "photo")
    groups = counted(len(report.groups), "group")
    say(f"Sorted {grouped} into {groups}, and left {len(report.unsorted):,} in {UNSORTED}.")
    show_skipped(report.unusable, "Of those, an import would refuse")
    show_skipped(report.skipped)
    if not (report.used_model or sift_only):
        say("With the model, more photos are grouped, and in fewer groups: `sightmark model install`.")
    say(f"Next, look at {output / CONTACT_SHEET}, rename the folders, fill in {TABLE}, and run:")
    say(f"  sightmark import {shlex.quote(str(output))} --city NAME")
