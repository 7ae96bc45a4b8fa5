"""The library in other people's programs."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from jupyter_client.manager import run_kernel

pytestmark = pytest.mark.slow

THREE_LINES = """
from sightmark_server import Sightmark
with Sightmark("data") as guide:
    guide.import_folder("photos", city="Oxford", workers=1)
    print(guide.search("snapshot.jpg", city="Oxford").match.name)
"""
STATE = """
import os, signal, threading, warnings
import cv2, threadpoolctl
from sightmark_server import Sightmark

def state():
    blas = {each["filepath"]: each["num_threads"] for each in threadpoolctl.threadpool_info()}
    signals = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    return blas, cv2.getNumThreads(), signals, blocked, threading.enumerate(), dict(os.environ)

cv2.setNumThreads(3)
threadpoolctl.threadpool_limits(2)
(blas, *before), filters = state(), list(warnings.filters)
with Sightmark("data") as guide:
    guide.import_folder("photos", "threads", workers=2)
    guide.import_folder("photos", "processes", workers=1)
    guide.search("snapshot.jpg", "threads")
    guide.evaluate("photos", budgets=[64], folds=2)
later, *after = state()
assert (after, warnings.filters) == (before, filters), (after, before, warnings.filters)
assert blas.items() <= later.items()
"""
STOPPED = """
import multiprocessing, sys, time
from sightmark_server import Sightmark

def wait(done, total):
    if multiprocessing.active_children():
        print(flush=True)
        time.sleep(60)

try:
    Sightmark("data").import_folder("photos", "Oxford", workers=1, progress=wait)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def home(town, tmp_path):
    """Enough files for an import with one worker to start a process."""
    for landmark in ("old_fort", "clock_tower"):
        folder = shutil.copytree(town.references / landmark, tmp_path / "photos" / landmark)
        for number in range(20):
            shutil.copy(folder / "front.jpg", folder / f"{number}.jpg")
    shutil.copy(town.views["old_fort"], tmp_path / "snapshot.jpg")
    return tmp_path


def python(home, *words, input=""):
    done = subprocess.run([sys.executable, *words], cwd=home, input=input, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("words", [["script.py"], ["-"], ["-c", THREE_LINES]], ids=["script", "stdin", "-c"])
def test_three_lines_need_no_main_guard(home, words):
    (home / "script.py").write_text(THREE_LINES)
    assert python(home, *words, input=THREE_LINES) == "Old Fort\n"


def test_three_lines_in_a_notebook(home, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(home / "ipython"))
    messages = []
    with run_kernel(cwd=str(home)) as kernel:
        reply = kernel.execute_interactive(THREE_LINES, output_hook=messages.append, timeout=300)
    assert reply["content"]["status"] == "ok", reply["content"]
    assert "".join(each["content"]["text"] for each in messages if each["msg_type"] == "stream") == "Old Fort\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_process_is_left_as_it_was_found(home):
    python(home, "-c", STATE)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("killed", [False, True], ids=["ctrl-c", "killed"])
def test_workers_end_with_their_parent(home, killed):
    (scratch := home / "tmp").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(scratch)}}
    with subprocess.Popen([sys.executable, "-c", STOPPED], cwd=home, start_new_session=True, **pipes) as script:
        script.stdout.readline()
        script.kill() if killed else os.killpg(script.pid, signal.SIGINT)
        _, errors = script.communicate(timeout=60)  # the pipes stay open while any worker lives
    assert killed or (script.returncode, errors) == (130, b"")
    assert list(scratch.iterdir()) == []


def test_the_package_alone_imports_nothing_heavy(tmp_path):
    assert python(tmp_path, "-c", "import sys, sightmark_server.cli; print('numpy' in sys.modules)") == "False\n"
