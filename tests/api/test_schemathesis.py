"""Requests generated from the OpenAPI document, against a real server."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

# The schema cannot say that bytes are a photo, or that a city's id must be repeated, so valid requests may be refused.
CHECKS = ["--checks=all", "--exclude-checks=positive_data_acceptance"]
IN_THE_TOWN = """
[parameters]
"path.city" = "Demoville"
"query.city" = "Demoville"
"path.landmark" = "clock_tower"
"""


def test_no_generated_request_breaks_the_server_or_its_schema(own_town, tmp_path):
    own_town.settings |= {"search_keys": "a-key", "rate_limit": 0}
    with own_town.serving() as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", *CHECKS]
        command += [f"--header=Authorization: Bearer {server.token}", "--generation-deterministic", "--max-examples=10"]
        # Single requests get ids that exist, so that they reach past the 404. Sequences make their own.
        for phases, configuration in (("examples,coverage,fuzzing", IN_THE_TOWN), ("stateful", "")):
            (tmp_path / "schemathesis.toml").write_text(configuration)
            done = subprocess.run([*command, f"--phases={phases}"], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in server.log.read_text()
