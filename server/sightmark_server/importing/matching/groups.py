"""Finding landmarks' folders again after they were moved down, into a folder that only groups them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from sightmark_server.importing.matching.survey import Pictures, Seen
from sightmark_server.records import Holdings


def groups_in(seen: Sequence[Seen], holdings: Holdings, pictures: Pictures) -> set[str]:
    """The paths of the folders above such a landmark's, for `scan_landmarks`."""
    names = holdings.deleted | holdings.folders
    totals = Counter(photo.landmark for photo in holdings.photos)
    below: dict[PurePosixPath, Counter[str]] = defaultdict(Counter)  # known photos, by landmark
    for each in seen:
        owners = {photo.landmark for photo in pictures.known_copies(each) if photo.landmark}
        for folder in PurePosixPath(each.source.name).parents[:-1]:
            below[folder].update(owners)

    def owner_of(folder: PurePosixPath) -> str | None:
        """The landmark whose folder this is: by its name, or as the only one that has most of its photos here."""
        named = [landmark for landmark in below[folder] if names.get(landmark) == folder.name]
        most = [landmark for landmark, held in below[folder].items() if 2 * held > totals[landmark]]
        return named[0] if named else most[0] if len(most) == 1 else None

    # The folder that has its name, or else the highest.
    homes: dict[str, PurePosixPath] = {}
    candidates = [(landmark, folder) for folder in below if (landmark := owner_of(folder))]
    for landmark, folder in sorted(candidates, key=lambda it: (it[1].name != names.get(it[0]), len(it[1].parts))):
        homes.setdefault(landmark, folder)
    taken = set(homes.values())
    outermost = (home for home in taken if taken.isdisjoint(home.parents))  # any others were merged into these
    return {str(group) for home in outermost for group in home.parents[:-1]}
