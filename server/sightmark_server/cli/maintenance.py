"""`sightmark check`, `backup` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sightmark.errors import ConflictError, DamageError
from sightmark_server.cli.local import library
from sightmark_server.cli.options import Yes
from sightmark_server.cli.output import confirm, counted, progress, say, warn

if TYPE_CHECKING:
    from sightmark_server.maintenance.backups.manifest import Manifest
    from sightmark_server.maintenance.backups.restore import RestoreReport
    from sightmark_server.maintenance.check import CheckReport
    from sightmark_server.settings import Settings
    from sightmark_server.store.files.unused import Swept


def check() -> None:
    """Find damage, and rebuild what can be rebuilt.

    The exit status is 0 if nothing is left damaged.
    """
    with library() as guide, progress("Checking") as advance:
        report = guide.check(progress=advance)
    for finding in report.findings:
        say(f"{'repaired' if finding.repaired else 'DAMAGED'}: {finding.problem}")
    if report.swept.removed:
        say(f"Removed {counted(report.swept.removed, 'file')} left by interrupted work.")
    if unlisted := _say_unlisted(guide.settings, report.swept, "the catalogue"):
        warn("an import replaced them, or work was interrupted, or the catalogue is older than the stored photos")
    elif report.all_set_aside:
        say(f"Set aside earlier: {counted(report.all_set_aside, 'photo')} in {_set_aside_folder(guide.settings)}.")
    if left := sum(not finding.repaired for finding in report.findings):
        raise DamageError(f"{counted(left, 'problem')} could not be repaired")
    verdict = "" if unlisted else f": all is well{' again' if report.findings else ''}"
    say(f"Checked {_contents(report)}{verdict}.")


def backup(folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy all data into a folder, also while serving.

    A damaged file is left out. The rest is saved, and the exit status is 1.
    """
    with progress("Backing up") as advance:
        report = library().backup(folder, progress=advance)
    say(f"Backed up {_contents(report)} to {folder} ({report.bytes / 1e6:,.1f} MB).")
    if report.left_out:
        raise DamageError(_lack(report))


def restore(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that `backup` wrote.")], yes: Yes = False
) -> None:
    """Put a backup in place of all data.

    The whole backup is verified first. Photos that it does not hold are set aside.
    """
    guide = library()

    def run(*, replace: bool) -> "RestoreReport":
        with progress("Restoring") as advance:
            return guide.restore(folder, replace=replace, progress=advance)

    try:
        report = run(replace=yes)
    except ConflictError:
        store = "the database" if guide.settings.database_url else guide.settings.data
        confirm(f"Replace all the data in {store} with this backup?", yes=yes)
        report = run(replace=True)
    say(f"Restored {_contents(report)}.")
    _say_unlisted(guide.settings, report.swept, "the backup")
    if report.left_out:
        warn(_lack(report))


def _say_unlisted(settings: "Settings", swept: "Swept", lister: str) -> bool:
    """Whether there were any photos that the lister does not know."""
    if count := swept.set_aside:
        say(f"Set aside {counted(count, 'photo')} that {lister} does not list, in {_set_aside_folder(settings)}")
        say("Bring back those that you want with `sightmark photo add`, and delete the rest.")
    if count := swept.unlisted:
        say(f"Found {counted(count, 'photo')} that {lister} does not list: check again when other work has ended.")
    return bool(swept.set_aside or swept.unlisted)


def _set_aside_folder(settings: "Settings") -> str:
    from sightmark_server.store.files.keys import FILES_FOLDER, SET_ASIDE

    if settings.storage_url:
        return f"{settings.storage_url.rstrip('/')}/{SET_ASIDE}"
    return str(settings.data / FILES_FOLDER / SET_ASIDE)


def _lack(report: "Manifest | RestoreReport") -> str:
    return f"the backup lacks {counted(len(report.left_out), 'damaged file')}: `sightmark check` names what is affected"


def _contents(report: "CheckReport | Manifest | RestoreReport") -> str:
    return f"{counted(report.cities, 'city', 'cities')} with {counted(report.photos, 'photo')}"
