"""Bulk import on a real Ray cluster of one node, which keeps to loopback."""

import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from sightmark_server.demo.server_process import COMMAND
from tests.cluster import stack
from tests.support.installation import Installation

pytestmark = pytest.mark.cluster

HEAD = """
import sys, ray
{before}
context = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200_000_000, log_to_driver=False)
print(context.address_info["gcs_address"], context.address_info["session_dir"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


@pytest.fixture(autouse=True)
def loopback_only(tmp_path, monkeypatch):
    pytest.importorskip("ray")
    # Even with usage statistics off, Ray asks the cloud providers' metadata services where it is, unless this file
    # in the home folder tells it. And unless clusters are off, it finds its own address by a route to a public one.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.delenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", raising=False)


@contextmanager
def cluster(before=""):
    """Yields its address and its folder. The tests may run under `uv run`, so the head is told to upload nothing."""
    command = ["env", "RAY_ENABLE_UV_RUN_RUNTIME_ENV=0", sys.executable, "-c", HEAD.format(before=before)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as head:
        address, folder = head.stdout.readline().split()
        assert address.startswith("127.0.0.1:")
        yield address, Path(folder)


def refusal(address, town, tmp_path):
    return (
        Installation(tmp_path, forked=False)
        .run("import", town.references, "--city", town.city, "--ray", address, status=1)
        .stderr
    )


def test_ray_builds_the_city_that_one_machine_builds(server, town, tmp_path):
    folder = shutil.copytree(town.references, tmp_path / "photos")
    (folder / "old_fort/half.jpg").write_bytes(town.unknown.read_bytes()[:9000])
    installation = Installation(tmp_path / "on-ray", forked=False)

    with cluster() as (address, _):
        printed = installation.run("import", folder, "--city", town.city, "--ray", address).stdout

    assert "Added 18 photos" in printed
    assert "old_fort/half.jpg: the photo is damaged" in printed
    with installation.serving() as on_ray:
        ours, theirs = (installation.json("query", *town.views.values(), "--server", s.url) for s in (on_ray, server))
    assert [answer["match"]["landmark"] for answer in ours] == list(town.views)
    assert [answer["references"] for answer in ours] == [answer["references"] for answer in theirs]


def test_under_uv_run_the_current_folder_stays_here(town, tmp_path):
    here = shutil.copytree(town.references, tmp_path / "here/photos").parent
    (here / "private.txt").write_text("not for the cluster")
    uv_run = [stack.program("uv"), "run", "--offline", "--no-project", "--python", sys.executable, "python"]
    with cluster() as (address, on_the_node):
        command = [*uv_run, *COMMAND[1:], "import", "photos", "--city", town.city, "--ray", address]
        done = subprocess.run(command, cwd=here, env=Installation(tmp_path).environment, capture_output=True, text=True)
        assert list(on_the_node.rglob("private.txt")) == []
    assert "Added 18 photos" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("before", "named"),
    [("ray.__version__ = '2.0.1'", "Ray: 2.0.1"), ("sys.version_info = (3, 11, 99, 'final', 0)", "Python: 3.11.99")],
)
def test_a_cluster_of_other_versions_is_named(before, named, town, tmp_path):
    with cluster(before) as (address, _):
        said = " ".join(refusal(address, town, tmp_path).split())
    assert "Version mismatch" in said
    assert named in said


def test_an_address_that_cannot_work_is_refused_with_its_cause(town, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:  # a head that no node of this machine has joined
        address = f"127.0.0.1:{elsewhere.getsockname()[1]}"
        assert "not one of its nodes" in refusal(address, town, tmp_path)
    assert "refused" in refusal(address, town, tmp_path)
    for no_address in ("local", "", "127.0.0.1"):
        assert "such as 10.0.0.5:6379" in refusal(no_address, town, tmp_path)
