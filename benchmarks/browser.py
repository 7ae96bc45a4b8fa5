"""A real Chromium, for the benchmarks and the tests of the web pages."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, Response, sync_playwright

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE: dict[str, Any] = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
PLAIN_HOST = "guide.internal"  # leads to loopback, but a browser takes it for another machine: not a secure context

# No other name resolves, so neither a page nor the browser itself can reach past loopback.
_FLAGS = [f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=PROGRAM, args=[*_FLAGS, *flags])


def block_pictures(page: Page) -> None:
    """Not by Playwright's routes, which switch the browser's cache off."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setBlockedURLs", {"urls": ["*/thumbnail"]})


def photograph(page: Page, file: Path) -> Response:
    """Hand the guide a file as the camera would. Returns the server's reply to the search."""
    with page.expect_response("**/v1/search?*") as reply:
        page.set_input_files("input[capture]", file)
    return reply.value
