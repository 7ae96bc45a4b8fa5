"""What an import did, and what the operator should look into."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sightmark.errors import InputError
from sightmark.search.index.entry import MIN_GOOD_KEYPOINTS
from sightmark_server.importing.folders.scan import LOOSE, Skipped, Source
from sightmark_server.records import Outcome, Standing

REMOVED = "deleted or moved since it was imported; `sightmark photo add` brings it back"
FEW = 3  # files that get a line each, although they have one cause
NAMED = 5  # files that the line for a cause names


@dataclass
class ImportReport:
    city: str
    found: int  # files that start like photos
    added: int = 0
    present: int = 0  # stored already, or a copy of another file
    moved: int = 0  # among those present: their files are now in another landmark's folder
    positioned: int = 0  # among those present: they have a new position
    removed: int = 0  # among the skipped: deleted since an earlier import
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _doubts: list[tuple[str, str]] = field(default_factory=list, repr=False)

    def note(self, source: Source, outcome: Outcome) -> None:
        if outcome.photo is None:
            self.removed += 1
            revival = f"its landmark was deleted since; `sightmark landmark add {source.landmark}` brings it back"
            self.skipped.append(Skipped(source.name, REMOVED if outcome.standing is Standing.REMOVED else revival))
            return
        if outcome.standing is Standing.NEW:
            self.added += 1
        else:
            self.present += 1
        self._doubts += ((source.name, warning) for warning in warnings_about(outcome))

    def close(self) -> None:
        self.skipped.sort()
        self.warnings += by_cause(self._doubts)


def by_cause(remarks: Iterable[tuple[str, str]], *, few: int = FEW) -> list[str]:
    """A line for each cause, from pairs of a name and a remark. Details in closing brackets make no other cause."""
    causes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, remark in remarks:
        causes[re.sub(r" \(.*\)$", "", remark)].append((name, remark))
    lines: list[str] = []
    for cause, alike in causes.items():
        if len(alike) <= few:
            lines += (f"{name}: {remark}" for name, remark in alike)
        else:
            more = f" and {len(alike) - NAMED:,} more" if len(alike) > NAMED else ""
            lines.append(f"{', '.join(name for name, _ in alike[:NAMED])}{more}: {cause}")
    return lines


def warnings_about(outcome: Outcome) -> list[str]:
    warnings = []
    if (photo := outcome.photo) and photo.landmark is not None and photo.keypoints < MIN_GOOD_KEYPOINTS:
        warnings.append(f"too little detail to be recognised well ({photo.keypoints} keypoints)")
    if outcome.also_under:
        others = " and ".join("the background" if other is None else f'"{other}"' for other in outcome.also_under)
        warnings.append(f"the same photo is also under {others}; delete the wrong one")
    return warnings


def nothing_usable(folder: Path, skipped: list[Skipped]) -> InputError:
    causes = by_cause(sorted(skipped), few=1)
    if any(reason == LOOSE for _, reason in skipped):
        causes.append(f"put each landmark's photos in a folder of its own: {folder / 'LANDMARK'}/")
    return InputError(f"no photo in {folder} could be used: {'; '.join(causes) or 'it holds no photo'}")
