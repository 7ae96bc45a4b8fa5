"""For each line of [FILE, SPARE_BYTES], reads the file in a process of its own, and prints what that took.

The processes are forked from this one, which has done the imports and decoded nothing.
"""

import json
import multiprocessing
import re
import resource
import sys
from pathlib import Path

from sightmark.errors import SightmarkError, TooLargeError
from sightmark.photos import read_photo
from sightmark.photos.formats import register_heif


def status(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def outcome(data, **options):
    try:
        read_photo(data, **options)
    except SightmarkError as error:
        return error.code
    return "read"


def measure(path, spare):
    data = Path(path).read_bytes()
    if spare:
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + spare,) * 2)
    before = status("VmRSS")
    first = outcome(data)
    peak = status("VmHWM") - before
    print(json.dumps([first, peak, outcome(data, memory=peak) == TooLargeError.code]))


register_heif()
for line in sys.stdin:
    child = multiprocessing.get_context("fork").Process(target=measure, args=json.loads(line))
    child.start()
    child.join()
    if child.exitcode:
        print(json.dumps([f"exit {child.exitcode}", 0, False]), flush=True)
