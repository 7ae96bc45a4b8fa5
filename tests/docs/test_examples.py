"""Each page's examples run in order, as typed, against a real server."""

import re
import shutil

import pytest

from tests.docs.pages import PAGES, blocks_of
from tests.docs.reader import Reader, steps_of
from tests.model.conftest import model_file, weights  # noqa: F401
from tests.support.installation import Installation

pytestmark = pytest.mark.slow

# What the examples must print, in order, on the pages that take up where the first leaves off.
PRINTED = {
    "docs/api.md": '"name":"Town Hall".*"name":"Town Hall".*"added":true.*"id":"town_hall"',
    "docs/client.md": "Town Hall.*landmark='town_hall'",
    "docs/evaluation.md": "128.*512",
    "docs/languages.md": "Rathaus",
    "docs/misses.md": "No photos wait",
    "docs/offline.md": "6 landmarks.*Town Hall.*nothing sent.*Town Hall",
    "docs/storage.md": "Restored",
}


@pytest.fixture(scope="module")
def oxford(town, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("oxford"))
    installation.run("import", town.references, "--city", "Oxford")
    return installation


@pytest.fixture
def reader(installation, town):
    with Reader(installation, town) as reader:
        yield reader


@pytest.mark.quick
def test_no_page_with_examples_is_left_out():
    tested = {"README.md", "docs/start.md", "docs/library.md", "docs/model.md", *PRINTED}
    assert {page for page in PAGES if steps_of(page)} == tested


@pytest.mark.usefixtures("weights")
def test_the_readme(reader):
    assert re.search(r"snapshot\.jpg.*Town Hall.*\nTown Hall\n", reader.follow("README.md"), re.DOTALL)


@pytest.mark.usefixtures("weights")
def test_ten_minutes_end_with_a_link_that_gets_answers_and_a_backup(reader):
    printed = reader.follow("docs/start.md")
    assert re.search(r"snapshot\.jpg.*Town Hall", printed)
    link = re.search(r"sightmark://pair\?server=https\S+&key=\w+&pin=\w+", printed)[0]
    assert "Town Hall" in reader.type(f"sightmark query snapshot.jpg --server '{link}'")
    assert (reader.folder / "backups/monday/catalogue.db").is_file()


@pytest.mark.quick
def test_the_library_needs_no_server(reader):
    assert "Town Hall" in reader.follow("docs/library.md")


def test_a_program_runs_the_model(reader, model_file):  # noqa: F811
    shutil.copy(model_file, reader.folder / "model.onnx")
    cosine, fidelity = map(float, reader.follow("docs/model.md").split())
    assert cosine == pytest.approx(fidelity, abs=0.03)


@pytest.mark.parametrize("page", PRINTED)
def test_a_page_works_on_a_served_city(page, oxford, town, tmp_path):
    with Reader(oxford.copy(tmp_path), town) as reader:
        reader.type("sightmark serve")
        assert re.search(PRINTED[page], reader.follow(page), re.DOTALL)


def test_the_table_of_landmarks_is_read(reader):
    [(_, table)] = blocks_of("docs/importing.md", "csv")
    (reader.folder / "photos/landmarks.csv").write_text(reader.localised(table), "utf-8")
    reader.type("sightmark import photos --city Oxford")
    assert "Built in 1897, and open daily." in reader.type("sightmark landmark list --city Oxford --json")
