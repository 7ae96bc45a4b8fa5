"""What an import did, and what the operator should look into."""

from dataclasses import dataclass, field

from sightmark_server.importing.folders import Skipped, Source
from sightmark_server.index.entry import MIN_GOOD_KEYPOINTS
from sightmark_server.service.records import Outcome, Standing

_LEFT_OUT = {
    Standing.REMOVED: "deleted or moved since it was imported; `sightmark photo add` brings it back",
    Standing.LANDMARK_REMOVED: "its landmark was deleted since; `sightmark landmark add` brings it back",
}


@dataclass
class ImportReport:
    city: str
    found: int  # files that start like photos
    added: int = 0
    present: int = 0  # stored already, or a copy of another file
    removed: int = 0  # among the skipped: deleted since an earlier import
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, source: Source, outcome: Outcome) -> None:
        if outcome.standing in _LEFT_OUT:
            self.removed += 1
            self.skipped.append(Skipped(source.name, _LEFT_OUT[outcome.standing]))
            return
        if outcome.standing is Standing.NEW:
            self.added += 1
        else:
            self.present += 1
        self.warnings += (f"{source.name}: {warning}" for warning in warnings_about(outcome))


def warnings_about(outcome: Outcome) -> list[str]:
    warnings = []
    if (photo := outcome.photo) and photo.landmark is not None and photo.keypoints < MIN_GOOD_KEYPOINTS:
        warnings.append(f"too little detail to be recognised well ({photo.keypoints} keypoints)")
    if outcome.also_under:
        others = " and ".join("the background" if other is None else f'"{other}"' for other in outcome.also_under)
        warnings.append(f"the same photo is also under {others}; delete the wrong one")
    return warnings
