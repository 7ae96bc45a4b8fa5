"""`sightmark check`, `backup` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sightmark.errors import ConflictError, DamageError
from sightmark_server.cli.local import open_service
from sightmark_server.cli.options import Yes
from sightmark_server.cli.output import confirm, counted, progress, say, warn

if TYPE_CHECKING:
    from sightmark_server.service.records import BackupReport, CheckReport


def check() -> None:
    """Find damage, and rebuild what can be rebuilt.

    The exit status is 0 if nothing is left damaged.
    """
    with open_service() as service, progress("Checking") as advance:
        report = service.check(progress=advance)
    for finding in report.findings:
        say(f"{'repaired' if finding.repaired else 'DAMAGED'}: {finding.problem}")
    if report.removed_files:
        say(f"Removed {counted(report.removed_files, 'file')} left by interrupted work.")
    if left := sum(not finding.repaired for finding in report.findings):
        raise DamageError(f"{counted(left, 'problem')} could not be repaired")
    say(f"Checked {_contents(report)}: all is well{' again' if report.findings else ''}.")


def backup(folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy all data into a folder, also while serving.

    A damaged file is left out. The rest is saved, and the exit status is 1.
    """
    with open_service() as service, progress("Backing up") as advance:
        report = service.backup(folder, progress=advance)
    say(f"Backed up {_contents(report)} to {folder} ({report.bytes / 1e6:,.1f} MB).")
    if report.left_out:
        raise DamageError(_lack(report))


def restore(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that `backup` wrote.")], yes: Yes = False
) -> None:
    """Put a backup in place of all data."""
    from sightmark_server.service import restore as restoring
    from sightmark_server.settings import load_settings

    settings = load_settings()

    def run(*, replace: bool) -> "BackupReport":
        with progress("Restoring") as advance:
            return restoring.restore(settings, folder, replace=replace, progress=advance)

    try:
        report = run(replace=False)
    except ConflictError:
        place = "the database" if settings.database_url else settings.data
        confirm(f"Replace all the data in {place} with this backup?", yes=yes)
        report = run(replace=True)
    say(f"Restored {_contents(report)}.")
    if report.left_out:
        warn(_lack(report))


def _lack(report: "BackupReport") -> str:
    return f"the backup lacks {counted(len(report.left_out), 'damaged file')}: `sightmark check` names what is affected"


def _contents(report: "BackupReport | CheckReport") -> str:
    return f"{counted(report.cities, 'city', 'cities')} with {counted(report.photos, 'photo')}"
