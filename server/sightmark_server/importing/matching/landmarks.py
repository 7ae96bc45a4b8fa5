"""Which landmark each folder stands for, and which folders only repeat others."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from sightmark.features.vocabulary import default_vocabulary
from sightmark_server.cores import core_count
from sightmark_server.importing.folders.scan import Scan, Skipped
from sightmark_server.importing.matching.survey import Pictures, Seen, survey
from sightmark_server.importing.workers.local import local_workers
from sightmark_server.records import Holdings
from sightmark_server.store.catalogue.names import MAX_NAME, search_text
from sightmark_server.store.folder_names import has_year, is_bin, is_collection, suggests_copy

# A landmark's folder may hold a stray photo each of two neighbours. With this share of copies it is a collection.
COLLECTED_SHARE = 0.25


class _Sets:
    """Named sets of pictures."""

    def __init__(self, members: Iterable[tuple[str, int]]) -> None:
        self.of: dict[str, set[int]] = defaultdict(set)
        self._holders: dict[int, set[str]] = defaultdict(set)
        for name, picture in members:
            self.of[name].add(picture)
            self._holders[picture].add(name)

    def overlaps(self, pictures: Iterable[int]) -> dict[str, set[int]]:
        shared = defaultdict(set)
        for picture in sorted(pictures):
            for name in sorted(self._holders.get(picture, ())):
                shared[name].add(picture)
        return dict(shared)


class FolderMatch:
    def __init__(self, seen: Sequence[Seen], holdings: Holdings, pictures: Pictures) -> None:
        self.landmarks: dict[str, str] = {}  # ids, by folder
        self.passed_over: dict[str, str] = {}  # reasons, by folder
        self.renamed: dict[str, str] = {}  # the folders that landmarks are to be known by from now on, by id
        self.warnings: list[str] = []
        self._holdings = holdings
        self._files: dict[str, list[Seen]] = defaultdict(list)
        for each in seen:
            if each.source.landmark:
                self._files[each.source.landmark].append(each)
        labelled = [photo for photo in holdings.photos if photo.landmark]
        self._folders = _Sets((folder, pictures[each]) for folder, files in self._files.items() for each in files)
        self._ever = _Sets((str(photo.landmark), pictures[photo]) for photo in labelled)
        self._stored = _Sets((str(photo.landmark), pictures[photo]) for photo in labelled if photo.id)
        self._digests = {photo.digest for photo in labelled}
        self._folder_of = holdings.deleted | holdings.folders
        self._by_name = {each: each for each in self._folder_of} | {v: k for k, v in self._folder_of.items()}
        self._taken: dict[str, str] = {}  # folders, by id

        self._pass_over_by_name()
        self._match_unchanged()
        self._match_renamed()
        self._match_by_name()
        self._pass_over_collections()
        self._given_up = self._landmarks_that_give_up_photos()
        self._pass_over_repeats()
        self._warn_of_lost_deletions()
        self._add_new()

    def gives_up(self, landmark: str, picture: int) -> bool:
        """Whether the picture has left the landmark's folder, so that where it is now, it is no copy."""
        if landmark not in self._given_up:
            return is_collection(self._folder_of.get(landmark, landmark))
        return picture not in self._folders.of.get(self._taken.get(landmark, ""), ())

    def _open(self) -> list[str]:
        return [folder for folder in self._files if folder not in self.landmarks and folder not in self.passed_over]

    def _assign(self, folder: str, landmark: str) -> None:
        self.landmarks[folder], self._taken[landmark] = landmark, folder

    def _pass_over(self, folder: str, sources: Collection[str]) -> None:
        reason = f"it repeats photos of {_quoted(sources)}" if sources else "its name is that of a collection"
        advice = "give it another name" if is_collection(folder) else "`sightmark landmark add` it and import again"
        self.passed_over[folder] = f"passed over, as {reason}; if it is a landmark, {advice}"

    def _pass_over_by_name(self) -> None:
        for folder in filter(is_collection, self._files):
            pictures = self._folders.of[folder]
            sharing = self._folders.overlaps(pictures).keys() | self._stored.overlaps(pictures).keys()
            sources = [other for other in sharing if not is_collection(other)]
            if sources or folder not in self._holdings.folders:
                self._pass_over(folder, sources)
        for landmark, folder in self._holdings.folders.items():
            if folder in self.passed_over or is_bin(folder):
                self.warnings.append(f'"{landmark}" seems to be no landmark: `sightmark landmark delete` removes it')

    def _match_unchanged(self) -> None:
        """A folder that has a landmark's name, and photos of it."""
        for folder in self._open():
            landmark, shared = self._by_name.get(folder, ""), self._ever.overlaps(self._folders.of[folder])
            if landmark in shared and self._folder_of[landmark] == folder:
                own = len(shared[landmark])
                if own == max(map(len, shared.values())) or 2 * own >= len(self._ever.of[landmark]):
                    self._assign(folder, landmark)

    def _match_renamed(self) -> None:
        """A folder that has the photos of a landmark whose own folder is gone. The best fit comes first."""
        fits = {
            (folder, landmark): len(shared) / len(self._folders.of[folder] | self._ever.of[landmark])
            for folder in self._open()
            for landmark, shared in self._ever.overlaps(self._folders.of[folder]).items()
            if landmark not in self._taken and not is_collection(self._folder_of.get(landmark, landmark))
        }
        alike = [pair for pair, fit in fits.items() if fit > 0.5]

        def rank(pair: tuple[str, str]) -> tuple[object, ...]:
            return suggests_copy(pair[0]), -fits[pair], pair[1] in self._holdings.deleted, len(pair[0])

        for folder, landmark in sorted(fits, key=rank):
            if folder in self.landmarks or landmark in self._taken:
                continue
            # Beside other landmarks' folders, a missing one is gone. Else this may be a part of the photos, or a copy.
            among_others = bool(self._taken) or any(f != folder and other != landmark for f, other in alike)
            if self._succeeds(folder, landmark, among_others or len(self._folder_of) == 1):
                self._assign(folder, landmark)
                original = among_others or any(each.digest in self._digests for each in self._files[folder])
                if original and folder != self._folder_of[landmark] and not suggests_copy(folder):
                    self.renamed[landmark] = folder

    def _succeeds(self, folder: str, landmark: str, gone: bool) -> bool:
        pictures, ever = self._folders.of[folder], self._ever.of[landmark]
        stored = self._stored.of.get(landmark) or ever
        shared = len(pictures & ever)
        holds_most = 2 * shared >= len(ever) or 2 * len(pictures & stored) >= len(stored)
        mostly_its = 2 * shared > len(pictures)
        if folder in self._by_name and self._by_name[folder] not in (landmark, *self._taken) and not mostly_its:
            return False
        if len(sources := _disjoint(overlaps := self._stored.overlaps(pictures))) > 1:
            merged = all(other not in self._taken and self._stored.of[other] <= pictures for other in sources)
            return gone and holds_most and (merged or 2 * shared > len(set().union(*overlaps.values())))
        all_here = stored <= set().union(*self._folders.overlaps(stored).values())
        if gone:
            return holds_most or (mostly_its and all_here)
        return all_here and (mostly_its or (holds_most and (shared > 1 or len(pictures) == 2)))

    def _match_by_name(self) -> None:
        deleted = {_letters(landmark): landmark for landmark in self._holdings.deleted}
        for folder in sorted(self._open(), key=lambda folder: folder in self._folder_of):  # folders' names, then ids
            landmark = self._by_name.get(folder) or deleted.get(_letters(folder))
            if landmark and landmark not in self._taken:
                self._assign(folder, landmark)

    def _others_with(self, folder: str, *, moved_too: bool) -> dict[str, set[int]]:
        """The folders and landmarks that have some of the folder's pictures, each with those."""
        pictures = self._folders.of[folder]
        others = self._folders.overlaps(pictures)
        for landmark, shared in self._stored.overlaps(pictures).items():
            name = self._taken.get(landmark, self._folder_of[landmark])
            if not is_collection(name):
                kept = {picture for picture in shared if moved_too or not self.gives_up(landmark, picture)}
                others[name] = others.get(name, set()) | kept
        return {name: some for name, some in others.items() if some and name != folder and name not in self.passed_over}

    def _pass_over_collections(self) -> None:
        def collected(folder: str) -> tuple[int, float]:
            others = self._others_with(folder, moved_too=True)
            return len(_disjoint(others)), len(set().union(*others.values())) / len(self._folders.of[folder])

        for folder in sorted(self._open(), key=lambda each: (self._hints(each)[0], collected(each)), reverse=True):
            sources, share = collected(folder)
            if sources > 2 or (sources == 2 and share >= COLLECTED_SHARE):
                self._pass_over(folder, self._others_with(folder, moved_too=True))

    def _landmarks_that_give_up_photos(self) -> set[str]:
        """Those whose folder is here with some of their photos, and those that were merged into others or split."""
        here = {each for folder, each in self.landmarks.items() if self._folders.of[folder] & self._ever.of[each]}
        filed = set().union(*(self._folders.of[folder] for folder in self.landmarks))
        absent = {landmark: stored for landmark, stored in self._stored.of.items() if landmark not in here}
        # A single photo that turns up elsewhere may be a copy, unless its landmark is the only one missing.
        return here | {
            each for each, stored in absent.items() if stored <= filed and (len(stored) > 1 or len(absent) == 1)
        }

    def _pass_over_repeats(self) -> None:
        def copied(folder: str) -> float:
            others = self._others_with(folder, moved_too=False)
            return len(set().union(*others.values())) / len(self._folders.of[folder])

        def likelihood(folder: str) -> tuple[object, ...]:
            """Of two alike, the copy has the longer form of one name, or the smaller files, or is the younger."""
            extends = any(_letters(other) in _letters(folder) for other in self._others_with(folder, moved_too=False))
            files = self._files[folder]
            youth = max(each.source.path.stat().st_ctime for each in files)
            return self._hints(folder), copied(folder), extends, -sum(each.size for each in files), youth

        for folder in sorted(filter(copied, self._open()), key=likelihood, reverse=True):
            others = self._others_with(folder, moved_too=False)
            swallows = any(2 * len(shared) > self._size(other) for other, shared in others.items())
            named_as_copy = suggests_copy(folder) or (has_year(folder) and not all(map(has_year, others)))
            if (named_as_copy and (swallows or copied(folder) >= COLLECTED_SHARE)) or (
                copied(folder) > 0.5 and not self._is_undecidable(folder, others)
            ):
                self._pass_over(folder, others)

    def _is_undecidable(self, folder: str, others: Collection[str]) -> bool:
        """Two versions of one picture, each alone in its folder, say too little to leave a landmark out."""
        digests = {each.digest for other in others for each in self._files.get(other, ())} | self._digests
        alone = all(self._size(each) == 1 for each in (folder, *others))
        return alone and not any(each.digest in digests for each in self._files[folder])

    def _size(self, name: str) -> int:
        return len(self._folders.of.get(name) or self._stored.of[self._by_name[name]])

    @staticmethod
    def _hints(folder: str) -> tuple[bool, bool]:
        return suggests_copy(folder), has_year(folder)

    def _warn_of_lost_deletions(self) -> None:
        """An earlier version noted only a deleted landmark's id, which cannot tell its folder under another name."""
        lost = [each for each in self._holdings.deleted if each not in self._taken and not self._ever.of.get(each)]
        if lost and (new := self._open()):
            self.warnings.append(f"if {_quoted(new)} is the deleted {_quoted(lost)} under a new name, delete it again")

    def _add_new(self) -> None:
        """A folder may have the name that is the id of a landmark whose folder was renamed."""
        for folder in self._open():
            landmark, numbers = folder, count(2)
            while (
                landmark in self._folder_of
                or landmark in self._taken
                or (landmark != folder and landmark in self._files)
            ):
                landmark = f"{folder[: MAX_NAME - 8]}-{next(numbers)}"
            self._assign(folder, landmark)
            if landmark != folder:
                self.renamed[landmark] = folder


def without_repeats(scan: Scan) -> Scan:
    """The scan less the folders that an import into a new city would pass over."""
    if not any(source.landmark for source in scan.files):
        return scan
    with local_workers(default_vocabulary(), None, count=core_count(), photos=0) as pool:
        seen = [each for each in survey(scan.files, [], pool) if isinstance(each, Seen)]
    passed_over = FolderMatch(seen, Holdings([], {}, {}), Pictures([], seen)).passed_over
    files = [source for source in scan.files if source.landmark not in passed_over]
    return replace(scan, files=files, skipped=[*scan.skipped, *map(Skipped._make, passed_over.items())])


def _disjoint(overlaps: Mapping[str, set[int]]) -> list[str]:
    """The separate sources of a folder's copies. Two that have the same pictures count once."""
    sources, covered = [], set[int]()
    for name, shared in sorted(overlaps.items(), key=lambda item: len(item[1])):
        if not shared & covered:
            sources.append(name)
            covered |= shared
    return sources


def _quoted(names: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in sorted(names)[:3]) + (" and others" if len(names) > 3 else "")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, search_text(name))) or name
