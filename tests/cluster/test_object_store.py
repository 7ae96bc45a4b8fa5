"""SeaweedFS and its gateway, started by the commands in docker-compose.yml."""

import ctypes
import random
import re
import subprocess
from pathlib import Path

import httpx
import pytest

from sightmark_server.settings import Settings
from sightmark_server.store.files.bucket import Bucket
from tests.cluster import stack

pytestmark = pytest.mark.cluster

CACHESTAT = 451  # the system call's number, since Linux 6.5


def listeners(process):
    lines = subprocess.check_output([stack.program("ss"), "-Hlntup"], text=True).splitlines()
    return [line.split()[4] for line in lines if f"pid={process.pid}," in line]


def unsynced_pages(path):
    whole_file, pages = (ctypes.c_uint64 * 2)(), (ctypes.c_uint64 * 5)()
    with path.open("rb") as file:
        ctypes.CDLL(None).syscall(CACHESTAT, file.fileno(), whole_file, pages, 0)
    _cached, dirty, being_written, *_ = pages
    return dirty + being_written


def test_other_containers_reach_one_port_and_it_asks_for_a_key(object_store):
    assert stack.composed("--profile=full")["s3"]["network_mode"] == "none"
    assert {address.rpartition(":")[0] for address in listeners(object_store.seaweedfs)} == {"127.0.0.1"}
    [gateway] = listeners(object_store.gateway)
    for method, path in [("GET", ""), ("GET", "sightmark"), ("PUT", "sightmark/file"), ("DELETE", "sightmark/file")]:
        assert httpx.request(method, f"http://{gateway}/{path}", trust_env=False).status_code == 403


def test_nothing_runs_as_root(object_store):
    for process in (object_store.seaweedfs, object_store.gateway):
        assert "0" not in re.search("Uid:(.*)", Path(f"/proc/{process.pid}/status").read_text())[1].split()


def test_a_file_and_its_name_are_on_the_disk_once_acknowledged(tmp_path):
    with stack.seaweedfs() as store:  # its own, in which no earlier work goes on
        (ordinary := store.data.parent / "ordinary").write_text("not synced")
        if not unsynced_pages(ordinary):
            pytest.skip("this kernel or file system does not tell which pages are unsynced")
        bucket = Bucket("s3://sightmark", Settings(data=tmp_path, **store.settings))
        for size in (100, 12_000_000):  # the second goes in parts
            bucket.write(key := f"file-of-{size}", data := random.Random(size).randbytes(size))
            files = [path for pattern in ("*.dat", "*.idx", "*.log") for path in store.data.rglob(pattern)]
            assert [path.name for path in files if unsynced_pages(path)] == []
            for content in (key.encode(), data[:100]):
                assert any(content in path.read_bytes() for path in files)
