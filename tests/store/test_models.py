"""Installing and removing a model, and changing a city's vocabulary."""

import pytest

from sightmark.errors import FormatError, MismatchError, NotFoundError
from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.photos import open_photo, read_photo
from sightmark.signature.coding import decode
from sightmark.signature.word_list import WordList
from sightmark.signing import sign
from sightmark_server.maintenance import coding
from sightmark_server.store.files.keys import model_key
from tests.store.workshop import CITY, answers, import_offers, named, offer, references, stored, write_small_model

pytestmark = pytest.mark.slow


@pytest.fixture
def model_file(tmp_path):
    return write_small_model(tmp_path / "model.onnx")


@pytest.fixture
def described(monkeypatch):
    """The photos that a model has been run on."""
    photos, describe = [], Model.describe
    monkeypatch.setattr(Model, "describe", lambda model, photo: photos.append(photo) or describe(model, photo))
    return photos


def coded(service, city=CITY):
    parts = service._stores.snapshots.latest(city).parts.values()
    held = [(part.segment, each) for part in parts for each in part.segment.photo_ids if each not in part.deleted]
    return [segment.photo(photo).entry.code is not None for segment, photo in held]


def test_an_interrupted_install_resumes_and_codes_each_photo_once(
    service, town, views, model_file, described, monkeypatch
):
    import_offers(service, [offer(path) for path in references(town)[:4]], "second")
    monkeypatch.setattr(coding, "BATCH", 5)

    def interrupt(done, _):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        service.models.install(model_file, progress=interrupt)
    assert sum(coded(service)) == 5
    assert service.models.current() is service.cities.word_list(CITY).model_id is None
    assert named(service, views[0][1]) == views[0][0]

    model = service.models.resume()
    assert all(coded(service) + coded(service, "second"))
    assert len(described) == len(references(town))
    assert service.cities.word_list(CITY).model_id == model.id
    assert service.models.path(model.id).read_bytes() == model_file.read_bytes()
    assert service.check().findings == []


@pytest.mark.quick
def test_the_model_sees_a_photo_only_if_its_keypoints_leave_doubt(service, town, views, model_file, described):
    model, searches, landmark = service.models.install(model_file), service.searches, views[0][0]
    described.clear()
    sure = searches.run(searches.sign(CITY, open_photo(town.references / landmark / "front.jpg"), 512))
    assert (sure.answer.match.landmark, decode(sure.signature).code, described) == (landmark, None, [])

    stranger, words = open_photo(town.unknown), WordList.from_bytes(service.cities.word_list(CITY).data)
    doubted = searches.run(searches.sign(CITY, stranger, 512))
    assert described == [stranger]
    assert doubted.signature == sign(stranger, default_vocabulary(), words, model=Model.load(model_file))
    assert doubted.model_id == model.id


def test_an_answer_outlasts_the_model_and_a_printed_scheme_always_runs_it(service, town, model_file):
    service.models.install(model_file)
    queries = service.searches.sign(CITY, photo := open_photo(town.unknown), 32)
    service.models.remove()
    assert service.searches.run(queries).signature == queries[0].signature

    service.models.install(model_file)
    service.schemes.choose(CITY, "multi-size", measure="cosine", words=64)
    assert decode(service.searches.sign(CITY, photo, 512)[0].signature).code


def test_a_damaged_model_is_installed_again_and_not_resumed(empty, model_file):
    model = empty.models.install(model_file)
    with empty._stores.storage.writing(model_key(model.id)) as path:  # with S3, both the object and its cached copy
        path.write_bytes(b"rot")
    assert [finding.repaired for finding in empty.check().findings] == [False]
    assert empty.models.resume() is None
    assert empty.models.install(model_file) == empty.models.resume() == model
    assert empty.check().findings == []


def test_photos_that_come_after_the_model_get_codes(empty, town, model_file):
    empty.models.install(model_file)
    import_offers(empty, [offer(path) for path in references(town)[:2]])
    empty.photos.add(CITY, None, town.unknown.read_bytes())
    assert coded(empty) == [True] * 3


@pytest.mark.quick
def test_removing_the_model_undoes_it(service, town, model_file):
    before = answers(service, town)
    model = service.models.install(model_file)
    assert service.models.remove()
    assert not any(coded(service))
    assert stored(service, "models") == []
    assert answers(service, town) == before
    with pytest.raises(NotFoundError):
        service.models.path(model.id)
    assert not service.models.remove()


def test_another_model_replaces_every_code_and_a_broken_one_changes_nothing(service, town, model_file, described):
    service.models.install(model_file)
    second = service.models.install(write_small_model(model_file, seed=1))
    assert len(described) == 2 * len(references(town))
    model_file.write_bytes(b"broken")
    with pytest.raises(FormatError):
        service.models.install(model_file)
    assert service.models.current() == second
    assert stored(service, "models") == [f"models/{second.id}"]


def test_links_outlast_a_change_of_model(service, model_file):
    def held(*_):
        counts.append(len(service._stores.snapshots.latest(CITY).index.links.sources))

    counts = []
    service.models.install(model_file)
    held()
    second = service.models.install(write_small_model(model_file, seed=1), progress=held)
    assert min(counts) == counts[0] > 0
    assert service._stores.snapshots.latest(CITY).links.model_id == second.id


def test_a_city_changes_its_scheme_and_changes_back(service, town, views):
    before, (landmark, view) = answers(service, town), views[0]
    assert service.schemes.choose(CITY, "multi-size", measure="cosine", words=64).scheme == "multi-size"
    vocabulary = service.cities.vocabulary(CITY)
    assert Vocabulary.from_bytes(service.vocabularies.read(vocabulary.id)).id != default_vocabulary().id
    with pytest.raises(MismatchError):
        named(service, view)
    itself = read_photo((town.references / landmark / "front.jpg").read_bytes())
    assert service.searches.by_photo(CITY, itself, budget=4096).references[0].landmark == landmark

    service.schemes.choose(CITY, "keypoints")
    assert answers(service, town) == before
    with pytest.raises(NotFoundError):
        service.vocabularies.read(vocabulary.id)
