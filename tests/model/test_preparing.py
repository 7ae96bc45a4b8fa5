"""From the published weights to the model file."""

import socket

import pytest

from sightmark.errors import FormatError, InputError, SightmarkError
from sightmark_server.model.install import prepare_model
from sightmark_server.model.weights import FILE_NAME, REVISION, SIZE, fetch_weights


@pytest.fixture
def target(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "model").write_bytes(b"the old model")
    return tmp_path / "out" / "model"


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_file_is_small_and_the_same_everywhere(model_file, model):
    """A change here makes every operator describe their photos again, and every phone fetch the model again."""
    assert model_file.stat().st_size <= 30_000_000
    assert model.id == "662f472a7f3e09dfa89b0abf2a2ec7c3e9144371d56384dc2be9e7381d61d1df"


def test_a_folder_gives_the_same_file_with_no_download(hub, weights, model_file, target, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(weights)
    prepare_model(target, source=tmp_path)
    assert target.read_bytes() == model_file.read_bytes()
    assert files_in(target.parent) == [target]
    assert hub.asked == []


def test_the_pinned_revision_is_fetched_once_and_again_if_the_cache_is_damaged(hub, weights, tmp_path):
    steps = []
    assert fetch_weights(lambda *step: steps.append(step)) == fetch_weights() == weights
    assert hub.asked == [f"/facebook/dinov2-small/resolve/{REVISION}/model.safetensors"]
    assert steps[0][0] < SIZE and steps[-1] == (SIZE, SIZE)
    (cached,) = files_in(tmp_path)
    cached.write_bytes(weights[:1000])
    assert fetch_weights() == cached.read_bytes() == weights


def test_a_cache_that_cannot_be_written_is_no_obstacle(hub, weights, tmp_path):
    (tmp_path / "user-cache").write_text("a file, not a folder")
    assert fetch_weights() == weights


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda body: {"body": body[:-1] + bytes([body[-1] ^ 1])}, "does not match the checksum"),
        (lambda body: {"body": body + b"more"}, "does not match the checksum"),
        (lambda _: {"body": b"<html>Sign in to this network</html>"}, "does not match the checksum"),
        (lambda _: {"cut_at": 1_000_000}, "cannot download .* closed connection"),
        (lambda _: {"status": 503, "body": b""}, "cannot download .* 503 Service Unavailable"),
    ],
    ids=["one bit", "too long", "captive portal", "cut off", "refused"],
)
def test_a_bad_download_is_named_and_changes_nothing(hub, target, tmp_path, fault, message):
    vars(hub).update(fault(hub.body))
    with pytest.raises(SightmarkError, match=message):
        prepare_model(target)
    assert files_in(tmp_path) == [target]
    assert target.read_bytes() == b"the old model"


def test_with_no_connection_the_error_says_what_else_to_do(hub, target, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        with pytest.raises(SightmarkError, match=r"cannot download .* --from"):
            prepare_model(target)


def test_an_unusable_proxy_is_named(hub, target, monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1")
    with pytest.raises(SightmarkError, match=r"cannot download .* proxy"):
        prepare_model(target)


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (None, InputError, "model.safetensors: No such file"),
        (b"version https://git-lfs.github.com/spec/v1\n", FormatError, "git lfs pull"),
        (b"other weights", FormatError, "does not match the checksum"),
    ],
)
def test_a_folder_without_the_weights_is_named(target, tmp_path, content, error, message):
    if content:
        (tmp_path / FILE_NAME).write_bytes(content)
    with pytest.raises(error, match=message):
        prepare_model(target, source=tmp_path)
    assert target.read_bytes() == b"the old model"
