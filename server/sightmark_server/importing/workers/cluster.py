"""Runs the extraction function on a Ray cluster. Its nodes need Sightmark installed, but no access to the data."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sightmark.errors import SightmarkError
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark_server.cores import limit_threads
from sightmark_server.importing.workers.local import CRASHED, Workers, extractor
from sightmark_server.store.extraction import Extracted

# Under `uv run`, Ray would upload the current folder to the cluster, photos and secrets included. It reads this once,
# when it is imported.
os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"

try:
    import ray
    from ray._private.services import find_gcs_addresses
except ModuleNotFoundError:
    raise SightmarkError(
        '--ray needs Ray: in the project\'s folder, `uv sync --extra ray` or `pip install ".[ray]"`'
    ) from None

CONNECT_SECONDS = 5
NOT_A_NODE = "this machine is not one of its nodes; import on a node, or join it with `ray start --address=HOST:PORT`"


@contextmanager
def ray_workers(
    address: str, vocabulary: Vocabulary, model_path: Path | None, *, count: int | None
) -> Iterator[Workers]:
    """Join the cluster at `address`. None is ever started here."""
    try:
        _check_reach(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:  # RuntimeError: other versions
        cause = NOT_A_NODE if "No node info found" in str(error.__cause__) else " ".join(str(error).split())
        raise SightmarkError(f"cannot join a Ray cluster at {address}: {cause}") from error
    try:
        recipe = ray.put((vocabulary.to_bytes(), model_path.read_bytes() if model_path else None))
        extract, count = ray.remote(num_cpus=1)(_extract), count or max(1, int(ray.cluster_resources().get("CPU", 1)))
        # The recipe is in a list, so that Ray does not fetch it for every task.
        yield Workers(count, lambda data: partial(_result_of, extract.remote(data, [recipe])))
    finally:
        ray.shutdown()


def _check_reach(address: str) -> None:
    """Fail at once where Ray would try for minutes, and then not say why."""
    if "://" in address:  # Ray Client, which needs no node here
        return
    if address != "auto":
        head = urlsplit(f"//{address}")
        if not (head.hostname and head.port):
            raise ValueError("--ray takes the address of a running cluster, such as 10.0.0.5:6379, or auto")
        socket.create_connection((head.hostname, head.port), CONNECT_SECONDS).close()
    # The heads of this machine's nodes. A host has many names, so only ports are compared.
    if not any(address == "auto" or joined.endswith(f":{head.port}") for joined in find_gcs_addresses()):
        raise ConnectionError(NOT_A_NODE)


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
def _extractor_for(recipe: Any) -> Callable[[bytes], Extracted | str]:
    limit_threads()
    vocabulary, model = ray.get(recipe)
    return extractor(Vocabulary.from_bytes(vocabulary), Model(model) if model else None)
