"""The pinned Python, and the platforms that the README names."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def test_the_image_has_the_pinned_python():
    pinned = (ROOT / ".python-version").read_text().strip()
    assert set(re.findall(r"FROM python:([\d.]+)", (ROOT / "Dockerfile").read_text())) == {pinned}


@pytest.mark.parametrize(
    "platform", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_the_lock_file_has_every_wheel(platform, tmp_path, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.0")
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(tmp_path / "environment"))
    command = ["uv", "sync", "--dry-run", "--frozen", "--offline", "--all-extras", "--no-install-project", "--no-build"]
    done = subprocess.run([*command, "--python-platform", platform], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
