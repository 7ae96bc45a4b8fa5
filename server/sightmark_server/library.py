"""Sightmark in a program of your own. The commands are thin calls of it."""

import operator
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from types import EllipsisType
from typing import Any, Self, TypeAlias, get_args

from sightmark.answer import DEFAULT_TOP, Answer
from sightmark.errors import FormatError, InputError, SightmarkError
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position, PositionLike
from sightmark.languages import preferred
from sightmark.photos.sources import PhotoSource, as_file, as_photo
from sightmark.positioning import fix_for
from sightmark.scheme_names import Measure, SchemeName
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_server.arguments import with_checked_arguments
from sightmark_server.evaluation import DEFAULT_BUDGETS, DEFAULT_FOLDS
from sightmark_server.evaluation.folders import Evaluation, evaluate_folders
from sightmark_server.importing import importer
from sightmark_server.importing.folders.scan import Scan, Skipped, read_photos, scan_log
from sightmark_server.importing.folders.sidecars import position_beside
from sightmark_server.importing.listing import every, landmarks_by_folder
from sightmark_server.importing.report import ImportReport, warnings_about
from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.maintenance.backups.manifest import Manifest
from sightmark_server.maintenance.backups.restore import RestoreReport, restore
from sightmark_server.maintenance.check import CheckReport
from sightmark_server.progress import counter
from sightmark_server.records import (
    BoostReport,
    City,
    EditedCity,
    Failed,
    InstalledModel,
    Landmark,
    LoggedQuery,
    Misses,
    MissGroup,
    OfferedPhoto,
    Progress,
    Standing,
    StoredPhoto,
)
from sightmark_server.service.service import Service
from sightmark_server.settings import Settings, load_settings
from sightmark_server.sorting import sorter
from sightmark_server.sorting.sorter import SortReport
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.database import SQLITE_FILE

StrPath: TypeAlias = str | PathLike[str]


@dataclass(frozen=True)
class AddedPhoto:
    photo: StoredPhoto
    added: bool  # False if it was there already
    warnings: list[str]


@dataclass(frozen=True)
class BoostedCity(BoostReport):
    skipped: list[Skipped]  # of the files in `log`


@with_checked_arguments
class Sightmark:
    """The cities in a data folder, which is made on first use. No server is needed, and one may be running on it.

    With no folder, the `SIGHTMARK_*` variables say where the data is, as for the commands. Every call blocks, and
    raises a `SightmarkError` that names the cause. Long ones tell `progress` the work done and the total.
    """

    def __init__(self, data: StrPath | None = None) -> None:
        self.settings = load_settings() if data is None else _settings_for(data)
        self._opened: Service | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the data. A later call opens it again."""
        with self._opening:
            service, self._opened = self._opened, None
        if service:
            service.close()

    def sort_folder(
        self,
        folder: StrPath,
        output: StrPath,
        *,
        sift_only: bool = False,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> SortReport:
        """Copy a heap of photos into `output`, with a folder for each thing that they show, ready to rename and import.

        `output` must be new or empty. Of your data only the model is read.
        """
        return sorter.sort_folder(
            _path(folder),
            _path(output),
            model_path=None if sift_only else self._model_file(),
            workers=_checked_workers(workers, "sorting"),
            avoid=self.settings.data,
            progress=progress,
        )

    def import_folder(
        self,
        folder: StrPath,
        city: str,
        *,
        centre: PositionLike | None = None,
        language: str | None = None,
        background: bool = False,
        vocabulary: StrPath | None = None,
        workers: int | None = None,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Copy `folder/LANDMARK/*` into a city, which is made if it is new. A repeat adds only what is new.

        `language` is that of the landmarks' default text.
        """
        return importer.import_folder(
            self._service,
            _path(folder),
            city,
            centre=None if centre is None else Position.of(centre),
            language=language,
            background=background,
            vocabulary=_read_vocabulary(vocabulary) if vocabulary else None,
            workers=_checked_workers(workers, "an import"),
            ray_address=ray,
            progress=progress,
        )

    def search(
        self,
        photo: PhotoSource,
        city: str | None = None,
        *,
        at: PositionLike | None = None,
        accuracy: float | None = None,
        use_position: bool = True,
        budget: int = DEFAULT_BYTES,
        top: int = DEFAULT_TOP,
        candidates: int = 0,
        language: str = "",
    ) -> Answer:
        """The answer to a signature of `budget` bytes. `match` is None if the landmark is not known.

        With no city, those at `at` are searched; or else the only one; or else those at the photo's own position.
        That position, good to `accuracy` metres, also weighs the landmarks, unless `use_position` is false.
        `top` and `candidates` are how many reference photos and other landmarks to list. The search is not logged.
        `language` is as for `landmark`.
        """
        service, read = self._service, as_photo(photo)
        fix = fix_for(read.fix, at, accuracy, use_position=use_position)
        where = Position.of(at) if city is None and at is not None else self._where(city, fix.position if fix else None)
        service.catch_up(where)
        return service.searches.by_photo(
            where,
            read,
            taken=fix,
            budget=budget,
            top=top,
            candidates=candidates,
            log=False,
            languages=preferred(language),
        )

    def cities(self) -> list[City]:
        """All cities, in order of id."""
        return every(self._service.cities.page)

    def city(self, city: str) -> City:
        """The city with this id or else, if only one has it, this name. Case does not matter."""
        return self._service.cities.called(city)

    def add_city(
        self, city: str, *, name: str | None = None, centre: PositionLike | None = None, language: str | None = None
    ) -> City:
        """Add an empty city. Without a centre, it takes one from its landmarks."""
        return self._service.cities.add(city, **_given(name=name, centre=centre, language=language))

    def edit_city(
        self,
        city: str,
        *,
        name: str | None = None,
        centre: PositionLike | EllipsisType | None = ...,
        language: str | EllipsisType | None = ...,
        takes_offers: bool | None = None,
    ) -> EditedCity:
        """Change what is given. `centre=None` takes the centre from the landmarks again.

        `language` is that of the landmarks' default text. The result's `warnings` doubt a centre that seems swapped.
        With `takes_offers`, visitors may offer the photo of a miss.
        """
        fields = _given(name=name, centre=centre, language=language, takes_offers=takes_offers)
        return self._service.cities.edit(self._id(city), **fields)

    def index_city(
        self,
        city: str,
        *,
        scheme: SchemeName | None = None,
        measure: Measure | None = None,
        vocabulary: StrPath | None = None,
        progress: Progress | None = None,
    ) -> City:
        """Index a city by another scheme, measure or vocabulary file, unless it is as wanted already."""
        if scheme and vocabulary:
            raise InputError("give a scheme or a vocabulary, not both")
        service, now = self._service, self.city(city)
        city, measure = now.id, measure or now.measure
        if scheme and scheme != now.scheme:
            return service.schemes.choose(city, scheme, measure=measure, progress=progress)
        if not vocabulary and measure == now.measure:
            return now
        words = _read_vocabulary(vocabulary) if vocabulary else service.cities.vocabulary(city)
        return service.schemes.use_vocabulary(city, words, measure=measure, progress=progress)

    def delete_city(self, city: str) -> None:
        """Delete a city with its landmarks, photos and log. Only its id will do, or a repeat could hit a namesake."""
        self._service.cities.delete(city)

    def landmarks(self, city: str, *, language: str = "") -> list[Landmark]:
        """A city's landmarks, in order of id. `language` is as for `landmark`."""
        return every(partial(self._service.landmarks.page, self._id(city), languages=preferred(language)))

    def landmark(self, landmark: str, *, city: str, language: str = "") -> Landmark:
        """The landmark with this id, such as that of a match, or else, if only one has it, this name.

        `language`, as "nl" or "nl, de", chooses its text.
        """
        return self._service.landmarks.called(self._id(city), landmark, preferred(language))

    def add_landmark(
        self,
        landmark: str,
        *,
        city: str,
        name: str | None = None,
        description: str | None = None,
        names: Mapping[str, str | None] | None = None,
        descriptions: Mapping[str, str | None] | None = None,
        link: str | None = None,
        position: PositionLike | None = None,
    ) -> Landmark:
        """Add a landmark with no photos yet. Without a position, it takes one from its photos."""
        fields = _given(name=name, description=description, link=link, position=position)
        return self._service.landmarks.add(
            self._id(city), landmark, **fields, **_given(names=names, descriptions=descriptions)
        )

    def edit_landmark(
        self,
        landmark: str,
        *,
        city: str,
        name: str | None = None,
        description: str | None = None,
        names: Mapping[str, str | None] | None = None,
        descriptions: Mapping[str, str | None] | None = None,
        link: str | EllipsisType | None = ...,
        position: PositionLike | EllipsisType | None = ...,
        cover: str | EllipsisType | None = ...,
    ) -> Landmark:
        """Change what is given. `link=None` removes the link, and `position=None` takes it from the photos again.

        `names` and `descriptions` are translations, such as `{"nl": "Stadhuis"}`, in which None removes one. `cover` is
        the id of the photo to show it by, or None for its first.
        """
        fields = _given(name=name, description=description, link=link, position=position, cover=cover)
        fields |= _given(names=names, descriptions=descriptions)
        return self._service.landmarks.edit(self._id(city), self.landmark(landmark, city=city).id, **fields)

    def delete_landmark(self, landmark: str, *, city: str) -> None:
        """Delete a landmark with its photos. Only its id will do, or a repeat could hit a namesake."""
        self._service.landmarks.delete(self._id(city), landmark)

    def photos(self, city: str, *, landmark: str | None = None, background: bool = False) -> list[StoredPhoto]:
        """Oldest first: a city's reference photos, or those of one landmark or of the background."""
        return every(partial(self._service.photos.page, self._id(city), landmark=landmark, background=background))

    def photo(self, photo: str, *, city: str) -> StoredPhoto:
        """The reference photo with this id."""
        return self._service.photos.get(self._id(city), photo)

    def add_photo(
        self,
        photo: PhotoSource,
        *,
        city: str,
        landmark: str | None,
        position: PositionLike | None = None,
        existing: bool = False,
    ) -> AddedPhoto:
        """Add a photo to a landmark, which is made if it is new, or with `landmark=None` to the background.

        `position` overrules that of a sidecar file and the photo's own. With `existing`, only the id of a landmark
        that is there will do, so that a long run cannot bring back one that was deleted meanwhile.
        """
        data, name, at = as_file(photo)
        if position is not None:
            at = Position.of(position)
        elif isinstance(photo, str | PathLike):
            at = position_beside(Path(photo))
        outcome = self._service.photos.add(self._id(city), landmark, data, name=name, position=at, existing=existing)
        assert outcome.photo  # only an import leaves out a photo that was removed
        return AddedPhoto(outcome.photo, outcome.standing is Standing.NEW, warnings_about(outcome))

    def move_photo(self, photo: str, *, city: str, landmark: str | None) -> StoredPhoto:
        """Put a photo under another landmark, or with `landmark=None` in the background."""
        return self._service.photos.move(self._id(city), photo, landmark)

    def hide_photo(self, photo: str, *, city: str, hidden: bool = True) -> StoredPhoto:
        """A hidden photo is still searched, but never shown to visitors."""
        self._service.pictures.hide(self._id(city), photo, hidden=hidden)
        return self.photo(photo, city=city)

    def delete_photo(self, photo: str, *, city: str) -> None:
        """Importing its folder again does not bring it back."""
        self._service.photos.delete(self._id(city), photo)

    def edit_photos(
        self,
        photos: Iterable[str],
        *,
        city: str,
        landmark: str | EllipsisType | None = ...,
        hidden: bool | None = None,
        progress: Progress | None = None,
    ) -> list[StoredPhoto]:
        """As `hide_photo` and `move_photo`, and far quicker for many. If an id is unknown, nothing changes."""
        service, city = self._service, self._id(city)

        def edit(ids: list[str]) -> None:
            if landmark is not ...:  # first, as it may be refused
                service.photos.move_all(city, ids, landmark)
            if hidden is not None:
                service.pictures.hide(city, *ids, hidden=hidden)

        return service.photos.get_all(city, [each.id for each in self._in_batches(edit, photos, city, progress)])

    def delete_photos(self, photos: Iterable[str], *, city: str, progress: Progress | None = None) -> list[StoredPhoto]:
        """As `delete_photo`, and far quicker for many. If an id is unknown, nothing is deleted."""
        city = self._id(city)
        return self._in_batches(lambda ids: self._service.photos.delete(city, *ids), photos, city, progress)

    def misses(self, city: str, *, days: int | None = None) -> Misses:
        """What visitors asked for most, which landmarks need photos, and which are confused: of late, with `days`."""
        return self._service.misses.summary(self._id(city), days=days)

    def miss_groups(self, city: str, *, days: int | None = None) -> list[MissGroup]:
        """The newest queries that were missed or marked wrong, in groups that resemble one another, largest first."""
        return self._service.misses.groups(self._id(city), days=days)

    def queries(self, city: str, *, only: Failed | None = None, limit: int = 100) -> list[LoggedQuery]:
        """The newest in the log, up to 1,000: of all, or `only` of those that were "missed" or marked "wrong"."""
        if only not in (None, *get_args(Failed)):
            raise InputError(f'only must be "missed", "wrong" or None, not {only!r:.50}')
        return self._service.log.page(self._id(city), only=only, limit=limit).items

    def offers(self, city: str) -> list[OfferedPhoto]:
        """The photos that visitors have offered, oldest first."""
        return every(partial(self._service.offers.page, self._id(city)))

    def offered_picture(self, offer: str, *, city: str) -> bytes:
        """An offered photo, as a JPEG."""
        return self._service.offers.picture(self._id(city), offer)

    def accept_offer(
        self, offer: str, *, city: str, landmark: str | None = None, name: str | None = None
    ) -> StoredPhoto:
        """Make it a photo of `landmark`, or of the one called `name`, which may be new: by default the visitor's."""
        return self._service.offers.accept(self._id(city), offer, landmark=landmark, name=name)

    def decline_offer(self, offer: str, *, city: str) -> None:
        """Delete an offered photo."""
        self._service.offers.decline(self._id(city), offer)

    def boost(self, city: str, *, log: StrPath | None = None, progress: Progress | None = None) -> BoostedCity:
        """Learn the city's word list from its references, its logged queries and the photos in `log/LANDMARK/*`."""
        city = self._id(city)
        scan = scan_log(_path(log), landmarks_by_folder(self._service, city)) if log else Scan()
        examples = ((str(source.landmark), photo) for source, photo in read_photos(scan, progress))
        return BoostedCity(**vars(self._service.boost(city, examples)), skipped=sorted(scan.skipped))

    def evaluate(
        self,
        folder: StrPath,
        *,
        queries: StrPath | None = None,
        background: StrPath | None = None,
        strangers: StrPath | None = None,
        budgets: Iterable[int] = DEFAULT_BUDGETS,
        folds: int = DEFAULT_FOLDS,
        sift_only: bool = False,
        use_position: bool = True,
        progress: Progress | None = None,
    ) -> Evaluation:
        """Measure how well `folder/LANDMARK/*` works, in temporary cities. Of your data only the model is read."""
        asked, unnamed, unknown = (_path(each) if each else None for each in (queries, background, strangers))
        return evaluate_folders(
            _path(folder),
            asked,
            unnamed,
            unknown,
            _sizes(budgets),
            folds,
            None if sift_only else self._model_file(),
            progress,
            use_position=use_position,
        )

    def install_model(self, source: StrPath | None = None, *, progress: Progress | None = None) -> InstalledModel:
        """Download the learned model, or read it from a folder, and give every photo its code. A repeat goes on."""
        from sightmark_server.model.install import prepared_model  # onnx is slow to import

        if not source and (resumed := self._service.models.resume(progress=progress)):
            return resumed
        with prepared_model(_path(source) if source else None, progress) as prepared:
            return self._service.models.install(prepared, progress=progress)

    def remove_model(self) -> bool:
        """Go back to SIFT words alone. Returns whether there was a model."""
        return self._service.models.remove()

    def check(self, *, progress: Progress | None = None) -> CheckReport:
        """Find damage, and rebuild what can be rebuilt. The report's `findings` say what could not."""
        return self._service.check(progress=progress)

    def backup(self, folder: StrPath, *, progress: Progress | None = None) -> Manifest:
        """Copy all data into a new or empty folder. The result's `left_out` lists files that were damaged."""
        return backup(self.settings, _path(folder), progress)

    def restore(self, folder: StrPath, *, replace: bool = False, progress: Progress | None = None) -> RestoreReport:
        """Put a backup in place of all data. ConflictError if there is any, unless `replace`."""
        self.close()
        return restore(self.settings, _path(folder), replace=replace, progress=progress)

    @property
    def _service(self) -> Service:
        """Opened on first use: a restore must work where the data is too damaged to open."""
        with self._opening:
            self._opened = self._opened or Service(self.settings)
            return self._opened

    def _model_file(self) -> Path | None:
        has_data = self.settings.database_url or (self.settings.data / SQLITE_FILE).exists()  # and none is to be made
        model = self._service.models.current() if has_data else None
        return self._service.models.path(model.id) if model else None

    def _id(self, city: str) -> str:
        return self.city(city).id

    def _in_batches(
        self, change: Callable[[list[str]], None], ids: Iterable[str], city: str, progress: Progress | None
    ) -> list[StoredPhoto]:
        """The photos as they were."""
        listed = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else None
        if listed is None or not all(isinstance(each, str) for each in listed):
            raise InputError(f'photos must be a list of ids, such as ["17"], not {ids!r:.50}')
        advance = counter(progress, len(found := self._service.photos.get_all(city, listed)))
        for batch in batched(found):
            try:
                change([photo.id for photo in batch])
            except SightmarkError as error:
                if done := found.index(batch[0]):
                    error.args = (f"{error}; the first {done} of the photos are changed, and the rest are not",)
                raise
            advance(len(batch))
        return found

    def _where(self, city: str | None, position: Position | None) -> str | Position:
        if city is not None:
            return self._id(city)
        if not (cities := self._service.cities.page(limit=2).items):
            raise InputError(f"there is no city in {self.settings.data} yet: import a folder first")
        if len(cities) == 1:
            return cities[0].id
        if position is None:
            raise InputError("there are several cities, and the photo has no position: give a city or a position")
        return position


def _settings_for(data: StrPath) -> Settings:
    """A folder that is named holds everything, whatever database or bucket the environment has for another."""
    usual, settings = load_settings(), load_settings(data=data, database_url=None, storage_url=None)
    if (usual.database_url or usual.storage_url) and usual.data.resolve() == settings.data.resolve():
        raise InputError(
            f"SIGHTMARK_DATABASE_URL or SIGHTMARK_STORAGE_URL keeps the data of {data} elsewhere: "
            "call Sightmark() with no folder to use them, or unset them"
        )
    return settings


def _given(**fields: Any) -> Any:
    """The fields to set. `...` leaves one alone, and so does None for one that cannot be removed."""
    lasting = "name", "description", "names", "descriptions", "takes_offers"
    given = {key: value for key, value in fields.items() if value is not (None if key in lasting else ...)}
    return given | {key: Position.of(given[key]) for key in ("centre", "position") if given.get(key) is not None}


def _checked_workers(workers: int | None, job: str) -> int | None:
    if workers is not None and workers < 1:
        raise InputError(f"{job} takes at least 1 worker, not {workers}")
    return workers


def _sizes(budgets: Iterable[int]) -> list[int]:
    try:
        return sorted(set(map(operator.index, budgets)))
    except TypeError:
        raise InputError(f"budgets must be a list of whole numbers, not {budgets!r:.50}") from None


def _path(path: StrPath) -> Path:
    return Path(path).expanduser()


def _read_vocabulary(path: StrPath) -> Vocabulary:
    try:
        return Vocabulary.from_bytes(_path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from error
