"""The estimate of memory against the real peak, for each way in which a small file can take a lot."""

import io
import json
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, TiffTags
from PIL.ExifTags import GPS, IFD, Base
from PIL.PngImagePlugin import PngInfo

from sightmark.errors import InputError, OutOfMemoryError, TooLargeError
from sightmark.photos import read_photo

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="measures memory through /proc")]

SIZE = (4000, 3000)
ONE_STRIP = {"compression": "tiff_adobe_deflate", "strip_size": 2**30}


def blank(format, mode="RGB", size=SIZE, **options):
    file = io.BytesIO()
    Image.new(mode, size).save(file, format, **options)
    return file.getvalue()


def stored(name):
    return (Path(__file__).parent / "data" / name).read_bytes()


def claiming_to_be_small(data):
    return data.replace(b"ispe\0\0\0\0" + struct.pack(">LL", *SIZE), b"ispe\0\0\0\0" + struct.pack(">LL", 64, 64))


def one_huge_tile():
    pixels = blank("TIFF", "L", (8192, 8192), **ONE_STRIP)
    strip = Image.open(io.BytesIO(pixels)).tag_v2
    tags = {256: 16, 257: 16, 258: 8, 259: 8, 262: 1, 322: 8192, 323: 8192, 324: strip[273][0], 325: strip[279][0]}
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHLL", tag, 4, 1, n) for tag, n in tags.items())
    return pixels[:4] + struct.pack("<L", len(pixels)) + pixels[8:] + directory + bytes(4)


def compressed_text():
    text = PngInfo()
    for number in range(60):
        text.add_itxt(f"note {number}", "\N{CAMERA}" + "a" * 1_000_000, zip=True)
    return blank("PNG", size=(8, 8), pnginfo=text)


def many_numbers():
    """Pillow takes seconds to write so many fractions, so it writes three, and the tag is pointed at the rest."""
    count, exif = 100_000, Image.Exif()
    exif[IFD.GPSInfo] = {GPS.GPSLatitude: (1.5,) * 3}
    data = blank("TIFF", size=(64, 64), exif=exif.tobytes())
    at = data.index(struct.pack("<HHL", GPS.GPSLatitude, TiffTags.RATIONAL, 3)) + 4
    return data[:at] + struct.pack("<LL", count, len(data)) + data[at + 8 :] + struct.pack("<LL", 3, 2) * count


FILES = {
    **{f"PNG {mode}": lambda mode=mode: blank("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")},
    "PNG with a transparent colour": lambda: blank("PNG", transparency=(0, 0, 0)),
    "tall PNG": lambda: blank("PNG", "L", (1, 5_000_000)),
    "wide PNG": lambda: cv2.imencode(".png", np.zeros((1, 1_000_000, 4), np.uint16))[1].tobytes(),
    "PNG of compressed text": compressed_text,
    "JPEG": lambda: blank("JPEG"),
    "progressive JPEG": lambda: blank("JPEG", "CMYK", progressive=True, subsampling=0),
    "JPEG in three scans": lambda: stored("three_scans.jpg").replace(b"\0\x40\0\x60", b"\x17\0\x17\0"),
    "WebP": lambda: blank("WEBP", method=0),
    "WebP with alpha": lambda: blank("WEBP", "RGBA", method=0),
    "lossless WebP": lambda: blank("WEBP", lossless=True, method=0),
    **{f"TIFF {mode}": lambda mode=mode: blank("TIFF", mode, **ONE_STRIP) for mode in ("RGB", "F", "I;16", "YCbCr")},
    "turned TIFF": lambda: blank("TIFF", compression="tiff_lzw", tiffinfo={Base.Orientation: 6}),
    "TIFF with a huge tile": one_huge_tile,
    "TIFF of many numbers": many_numbers,
    # These are blank and of SIZE too, but stored, since they are slow to encode.
    "AVIF": lambda: stored("full_chroma_alpha.avif"),
    "AVIF that claims to be small": lambda: claiming_to_be_small(stored("full_chroma.avif")),
    "HEIC grid": lambda: stored("grid.heic"),
    "deep HEIC": lambda: stored("deep.heic"),
    "HEIC that claims to be small": lambda: claiming_to_be_small(stored("full_chroma.heic")),
}


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    """The outcome of reading a kind of file, the peak of memory, and whether a limit of that much refuses it."""
    folder = tmp_path_factory.mktemp("photos")

    @cache
    def measure(kind, spare=None):
        if not (folder / kind).exists():
            (folder / kind).write_bytes(FILES[kind]())
        print(json.dumps([str(folder / kind), spare]), file=reader.stdin, flush=True)
        return json.loads(reader.stdout.readline())

    command = [sys.executable, Path(__file__).with_name("measure_memory.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reader:
        yield measure


@pytest.mark.parametrize("kind", FILES)
def test_a_limit_just_under_the_real_peak_refuses_the_file(measure, kind):
    outcome, peak, refused = measure(kind)
    assert outcome == "read" or "claims" in kind
    assert refused, f"it took {peak} bytes"


def test_no_second_copy_is_made_at_full_size(measure):
    _, peak, _ = measure("PNG RGBA")
    assert peak < 1.5 * 4 * SIZE[0] * SIZE[1]


@pytest.mark.parametrize("kind", ["PNG RGB", "progressive JPEG", "WebP", "TIFF RGB", "AVIF", "HEIC grid"])
def test_too_little_memory_is_no_fault_of_the_photo(measure, kind):
    assert measure(kind, 40_000_000)[0] == OutOfMemoryError.code
    assert not issubclass(OutOfMemoryError, InputError)


def test_the_refusal_says_what_to_do_and_that_helps():
    with pytest.raises(TooLargeError, match="limit is 60 MB: scale it down, or save it as a JPEG"):
        read_photo(blank("PNG"), memory=60_000_000)
    assert read_photo(blank("JPEG", size=(8000, 6000)), memory=60_000_000).original_size == (8000, 6000)


def test_a_jpeg_of_countless_segments_is_refused():
    data = blank("JPEG", size=(8, 8))
    with pytest.raises(InputError):
        read_photo(data[:2] + b"\xff\xe5\0\x02" * 1_000_000 + data[2:])
