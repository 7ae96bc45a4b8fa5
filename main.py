"""The Android app starts here: python-for-android wants this file at the top. On a desktop, use `sightmark app`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[:0] = [str(Path(__file__).resolve().parent / folder) for folder in ("shared", "mobile_client")]

    from sightmark_client.app.main import run

    run()
