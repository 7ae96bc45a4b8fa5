"""Runs the extraction function on all cores, with one thread for each worker."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias, TypeVar

from loky import ProcessPoolExecutor

from sightmark.errors import InputError, OutOfMemoryError
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.photos import read_photo
from sightmark_server.cores import limit_threads, reuse_freed_memory
from sightmark_server.store.extraction import THUMBNAIL_SIDE, Extracted, extract_reference
from sightmark_server.store.fingerprints import fingerprint_of

T = TypeVar("T")
Pending: TypeAlias = Callable[[], T | str]  # waits for a photo's result, or for the reason that there is none
Glance: TypeAlias = tuple[bytes, Position | None]  # a fingerprint, and the photo's own position

CRASHED = "reading it crashed the decoder or took more memory than there is"

# Starting a process takes as long as a dozen photos. Threads start at once, but share the interpreter's lock.
_PHOTOS_WORTH_A_PROCESS = 40


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[bytes], Pending[Extracted]]


@dataclass(frozen=True)
class LocalWorkers(Workers):
    glance: Callable[[bytes], Pending[Glance]]


def extractor(vocabulary: Vocabulary, model: Model | None) -> Callable[[bytes], Extracted | str]:
    """What every worker runs, be it a thread, a process or a Ray task."""
    reuse_freed_memory()
    return lambda data: _or_reason(lambda: extract_reference(data, vocabulary, model))


def glance(data: bytes) -> Glance | str:
    """Enough to tell whether a photo is known, for a fraction of the work of an extraction."""
    photo = _or_reason(lambda: read_photo(data, side=THUMBNAIL_SIDE))
    return photo if isinstance(photo, str) else (fingerprint_of(photo), photo.position)


def _or_reason(work: Callable[[], T]) -> T | str:
    try:
        return work()
    except (InputError, OutOfMemoryError) as error:
        return str(error)
    except Exception as error:  # noqa: BLE001 (whatever it is, one file must not stop the rest)
        return f"unexpected {type(error).__name__}: {error}"


@contextmanager
def local_workers(
    vocabulary: Vocabulary, model_path: Path | None, *, count: int, photos: int
) -> Iterator[LocalWorkers]:
    if photos < count * _PHOTOS_WORTH_A_PROCESS:
        extract = extractor(vocabulary, Model.load(model_path) if model_path else None)
        with limit_threads(), ThreadPoolExecutor(count) as pool:
            yield LocalWorkers(
                count, lambda it: pool.submit(extract, it).result, lambda it: pool.submit(glance, it).result
            )
        return
    lifeline, our_end = Pipe(duplex=False)
    with lifeline, our_end, TemporaryDirectory(prefix="sightmark-import-") as scratch:
        # As an argument it would fill a pipe, and each process would have to be up before the next could start.
        (vocabulary_path := Path(scratch, "vocabulary")).write_bytes(vocabulary.to_bytes())
        processes = _Processes(count, (lifeline, vocabulary_path, model_path))
        try:
            yield LocalWorkers(count, partial(processes.submit, _extract), partial(processes.submit, glance))
        finally:
            processes.pool.shutdown()


class _Processes:
    """A pool that outlives a photo which crashes its decoder or exhausts the memory.

    Unlike the standard library's, loky's processes do not run the user's script again.
    """

    def __init__(self, count: int, recipe: tuple[Connection, Path, Path | None]) -> None:
        self._count = count
        quiet = {"PYTHONFAULTHANDLER": ""}  # a crash is reported with its photo, and needs no stack dump
        self._start = partial(ProcessPoolExecutor, initializer=_prepare_process, initargs=recipe, env=quiet)
        self.pool = self._start(count)

    def submit(self, task: Callable[[bytes], T], data: bytes) -> Pending[T]:
        try:
            future = _submit(self.pool, task, data)
        except BrokenExecutor:
            self.pool = self._start(self._count)
            future = _submit(self.pool, task, data)

        def result() -> T | str:
            try:
                return future.result()
            except BrokenExecutor:
                return self._alone(task, data)

        return result

    def _alone(self, task: Callable[[bytes], T], data: bytes) -> T | str:
        """A crash fails every photo that was waiting. Only the one that also crashes by itself is to blame."""
        with self._start(1) as pool:
            try:
                return _submit(pool, task, data).result()
            except BrokenExecutor:
                return CRASHED


def _submit(pool: Executor, task: Callable[[bytes], T], data: bytes) -> Future[T]:
    """This may start a process, which must not hear Ctrl-C before it is ready to ignore it."""
    if sys.platform == "win32":
        return pool.submit(task, data)
    resource_tracker.ensure_running()  # starting it would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return pool.submit(task, data)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_extractor: Callable[[bytes], Extracted | str]


def _prepare_process(lifeline: Connection, vocabulary_path: Path, model_path: Path | None) -> None:
    global _extractor
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends the pool
    limit_threads()
    threading.Thread(target=_exit_with_parent, args=[lifeline, vocabulary_path.parent], daemon=True).start()
    vocabulary = Vocabulary.from_bytes(vocabulary_path.read_bytes())
    _extractor = extractor(vocabulary, Model.load(model_path) if model_path else None)


def _exit_with_parent(lifeline: Connection, scratch: Path) -> None:
    """Workers of a parent that was killed would otherwise wait for more photos for ever."""
    wait([lifeline])
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _extract(data: bytes) -> Extracted | str:
    return _extractor(data)
