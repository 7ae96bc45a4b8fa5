"""From the published weights to the model file."""

import socket

import pytest
from huggingface_hub import constants

from sightmark.errors import FormatError, InputError, SightmarkError
from sightmark_server.model.install import prepared_model
from sightmark_server.model.weights import FILE_NAME, REVISION, SIZE, fetch_weights


@pytest.fixture(autouse=True)
def _no_waiting_between_retries(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)


def prepare(source=None):
    with prepared_model(source) as path:
        return path.read_bytes()


def files_in(folder):
    return [path for path in folder.glob("*/models--*/blobs/*") if path.is_file()]


def test_the_file_is_small_and_the_same_everywhere(model_file, model):
    """A change here makes every operator describe their photos again, and every phone fetch the model again."""
    assert model_file.stat().st_size <= 30_000_000
    assert model.id == "662f472a7f3e09dfa89b0abf2a2ec7c3e9144371d56384dc2be9e7381d61d1df"


def test_a_folder_gives_the_same_file_with_no_download(hub, weights, model_file, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(weights)
    assert prepare(tmp_path) == model_file.read_bytes()
    assert hub.asked == []


def test_the_pinned_revision_is_fetched_once_and_again_if_the_cache_is_damaged(hub, weights, tmp_path):
    steps = []
    assert fetch_weights(lambda *step: steps.append(step)) == fetch_weights() == weights
    assert hub.asked == [f"/facebook/dinov2-small/resolve/{REVISION}/model.safetensors"]
    assert steps[0][0] < SIZE and steps[-1] == (SIZE, SIZE)
    (cached,) = files_in(tmp_path)
    cached.write_bytes(weights[:1000])
    assert fetch_weights() == cached.read_bytes() == weights


def test_the_hub_learns_nothing_of_the_user_and_its_library_is_left_as_it_was(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    fetch_weights()
    assert len(hub.asked) == 1
    assert "hf_secret" not in hub.headers
    assert not constants.HF_HUB_DISABLE_TELEMETRY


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
def test_a_bad_download_is_named_and_changes_nothing(hub, tmp_path, fault, message):
    vars(hub).update(fault(hub.body))
    with pytest.raises(SightmarkError, match=message):
        prepare()
    assert files_in(tmp_path) == []


def test_with_no_connection_the_error_says_what_else_to_do(hub, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        with pytest.raises(SightmarkError, match=r"cannot download .* --from"):
            prepare()


def test_an_unusable_proxy_is_named(hub, monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1")
    with pytest.raises(SightmarkError, match=r"cannot download .* proxy"):
        prepare()


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (None, InputError, "model.safetensors: No such file"),
        (b"version https://git-lfs.github.com/spec/v1\n", FormatError, "git lfs pull"),
        (b"other weights", FormatError, "does not match the checksum"),
    ],
)
def test_a_folder_without_the_weights_is_named(tmp_path, content, error, message):
    if content:
        (tmp_path / FILE_NAME).write_bytes(content)
    with pytest.raises(error, match=message):
        prepare(tmp_path)
