"""Reads one file in a process of its own, and prints what that took: measure_memory.py FILE [SPARE_BYTES]"""

import re
import resource
import sys
from pathlib import Path

from sightmark.errors import SightmarkError, TooLargeError
from sightmark.photos import read_photo
from sightmark.photos.formats import register_heif


def status(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def outcome(**options):
    try:
        read_photo(data, **options)
    except SightmarkError as error:
        return error.code
    return "read"


data = Path(sys.argv[1]).read_bytes()
register_heif()
if sys.argv[2:]:
    resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + int(sys.argv[2]),) * 2)
before = status("VmRSS")
first = outcome()
peak = status("VmHWM") - before
print(first, peak, outcome(memory=peak) == TooLargeError.code)
