"""Bulk import on a real Ray cluster of one node, which keeps to loopback."""

import shutil
import subprocess
import sys

import pytest

from tests.support.installation import Installation

pytestmark = pytest.mark.cluster

HEAD = """
import sys, ray
context = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200_000_000, log_to_driver=False)
print(context.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


@pytest.fixture
def ray_address(tmp_path, monkeypatch):
    pytest.importorskip("ray")
    # Even with usage statistics off, Ray asks the cloud providers' metadata services where it is, unless this file
    # in the home folder tells it. And unless clusters are off, it finds its own address by a route to a public one.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    with subprocess.Popen(
        [sys.executable, "-c", HEAD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield address


def test_ray_builds_the_city_that_one_machine_builds(ray_address, server, town, tmp_path):
    folder = shutil.copytree(town.references, tmp_path / "photos")
    (folder / "old_fort/half.jpg").write_bytes(town.unknown.read_bytes()[:9000])
    installation = Installation(tmp_path / "on-ray")

    printed = installation.run("import", folder, "--city", town.city, "--ray", ray_address).stdout

    assert "Added 18 photos" in printed
    assert "old_fort/half.jpg: the photo is damaged" in printed
    with installation.serving() as on_ray:
        ours, theirs = (installation.json("query", *town.views.values(), "--server", s.url) for s in (on_ray, server))
    assert [answer["match"]["landmark"] for answer in ours] == list(town.views)
    assert [answer["references"] for answer in ours] == [answer["references"] for answer in theirs]
