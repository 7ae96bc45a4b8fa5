"""What the fork server holds, so that no process forked from it spends two seconds on imports and kernels."""

import gc

import pytest  # noqa: F401 (each child runs the imports of the `pytest` script again)

import sightmark_client  # noqa: F401
import sightmark_server.api.serving
import sightmark_server.cli
import sightmark_server.library  # noqa: F401
import tests.store.workshop  # noqa: F401
from sightmark_server.cores import limit_threads
from sightmark_server.index.compiler import warm_up

with limit_threads():  # a pool's threads would not survive a fork
    warm_up()
gc.freeze()
