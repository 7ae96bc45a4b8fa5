"""Every link, anchor, file and module that the docs name exists, and so does every page that the code names."""

import re
import subprocess
from pathlib import PurePosixPath

import pytest

from tests.docs.pages import PAGES, ROOT, blocks_of, prose_of, text_of

FILES = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True).splitlines()
FOLDERS = {str(folder) for file in FILES for folder in PurePosixPath(file).parents}
# The starts of paths outside the repository: what a reader or a program makes, and what only looks like a path.
ELSEWHERE = ("photos/town_hall", "deploy/tls", "files/", "cache/", "set-aside/", "build/", "Pictures/", "..")
ELSEWHERE += ("facebook/", "n/a")
PHOTO_SETS = {"cities", "world", "scenes", "reference", "log", "test", "unknown", "hard"}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def exists(path):
    """The docs may leave out a path's first folders."""
    return any(f"/{known}".endswith(f"/{path.rstrip('/')}") for known in (*FILES, *FOLDERS))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


@pytest.mark.parametrize("page", PAGES)
def test_files_and_modules_exist(page):
    quoted = re.findall(r"`([\w.-]+(?:/[\w.-]*)+|\w+\.(?:py|js|toml|yml|spec))`", prose_of(page))
    typed = re.findall(r"(?<=\s)(?:shared|server|features)/\S+", "".join(text for _, text in blocks_of(page, "sh")))
    paths = [path for path in quoted + typed if not path.startswith(ELSEWHERE) and path.split("/")[0] not in PHOTO_SETS]
    assert [path for path in paths if not exists(path)] == []
    for module in re.findall(r"python -m ([\w.]+)", text_of(page)):
        path = module.replace(".", "/")
        assert exists(f"{path}.py") or exists(f"{path}/__main__.py"), module


def test_the_layout_names_the_servers_packages():
    [(_, layout)] = blocks_of("docs/contributing.md", "text")
    packages = {path.parent.name for path in (ROOT / "server/sightmark_server").glob("*/__init__.py")}
    assert set(re.findall(r"(\w+)/", layout)) == packages


def test_a_link_leads_to_every_page():
    linked = {name for page in PAGES for name in re.findall(r"\]\((?:docs/)?(\w+\.md)", prose_of(page))}
    assert {PurePosixPath(page).name for page in PAGES} - linked <= {"README.md"}


def test_pages_that_the_code_names_exist():
    named = subprocess.check_output(["git", "grep", "-IohE", r"docs/\w+\.md"], cwd=ROOT, text=True).split()
    assert set(named) <= set(PAGES)
