"""The README, the changelog and the manual, as the tests read them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def prose_of(page):
    return _BLOCK.sub("", text_of(page))


def blocks_of(page, *languages):
    """The language and text of each fenced block in these languages."""
    return [(language, text) for language, text in _BLOCK.findall(text_of(page)) if language in languages]
