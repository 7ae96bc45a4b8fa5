"""Runs the extraction function on a Ray cluster. Its nodes need Sightmark installed, but no access to the data."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from sightmark.errors import SightmarkError
from sightmark.model import Model
from sightmark.vocabulary import Vocabulary
from sightmark_server.importing.cores import limit_threads
from sightmark_server.importing.workers import CRASHED, Extractor, Pending, Workers
from sightmark_server.service.extraction import Extracted

try:
    import ray
except ModuleNotFoundError:
    raise SightmarkError(
        '--ray needs Ray: in the project\'s folder, `uv sync --extra ray` or `pip install ".[ray]"`'
    ) from None


@contextmanager
def ray_workers(
    address: str, vocabulary: Vocabulary, model_path: Path | None, *, count: int | None
) -> Iterator[Workers]:
    """Join the cluster at `address`. None is ever started here."""
    if address in ("", "local"):
        raise SightmarkError("--ray takes the address of a running cluster, such as 10.0.0.5:6379, or auto")
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise SightmarkError(f"cannot join a Ray cluster at {address}: {error}") from error
    try:
        recipe = ray.put((vocabulary.to_bytes(), model_path.read_bytes() if model_path else None))
        extract = ray.remote(num_cpus=1)(_extract)

        def submit(data: bytes) -> Pending:
            task = extract.remote(data, [recipe])  # in a list, so that Ray does not fetch it for every task
            return lambda: _result_of(task)

        yield Workers(submit, count or max(1, int(ray.cluster_resources().get("CPU", 1))))
    finally:
        ray.shutdown()


def _result_of(task: Any) -> Extracted | str:
    try:
        result: Extracted | str = ray.get(task)
    except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):  # after Ray's own retries
        return CRASHED
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise SightmarkError(f"the Ray cluster failed ({cause}); import again to go on") from error
    return result


def _extract(data: bytes, recipe: list[Any]) -> Extracted | str:
    return _extractor_for(*recipe)(data)


@lru_cache(maxsize=1)
def _extractor_for(recipe: Any) -> Extractor:
    limit_threads()
    vocabulary, model = ray.get(recipe)
    return Extractor(Vocabulary.from_bytes(vocabulary), Model(model) if model else None)
