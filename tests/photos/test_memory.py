"""The estimate of memory against the real peak, for each way in which a small file can take a lot."""

import io
import struct
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.PngImagePlugin import PngInfo

from sightmark.errors import InputError, OutOfMemoryError, TooLargeError
from sightmark.photos import read_photo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="measures memory through /proc")
pillow_heif.register_heif_opener()  # to write HEIC

SIZE = (4000, 3000)
ONE_STRIP = {"compression": "tiff_adobe_deflate", "strip_size": 2**30}
QUICK_HEIC = {"enc_params": {"preset": "ultrafast"}}


def blank(format, mode="RGB", size=SIZE, **options):
    file = io.BytesIO()
    Image.new(mode, size).save(file, format, **options)
    return file.getvalue()


def claiming_to_be_small(data):
    return data.replace(b"ispe\0\0\0\0" + struct.pack(">LL", *SIZE), b"ispe\0\0\0\0" + struct.pack(">LL", 64, 64))


def one_huge_tile():
    pixels = blank("TIFF", "L", (8192, 8192), **ONE_STRIP)
    stored = Image.open(io.BytesIO(pixels)).tag_v2
    tags = {256: 16, 257: 16, 258: 8, 259: 8, 262: 1, 322: 8192, 323: 8192, 324: stored[273][0], 325: stored[279][0]}
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHLL", tag, 4, 1, n) for tag, n in tags.items())
    return pixels[:4] + struct.pack("<L", len(pixels)) + pixels[8:] + directory + bytes(4)


def compressed_text():
    text = PngInfo()
    for number in range(60):
        text.add_itxt(f"note {number}", "\N{CAMERA}" + "a" * 1_000_000, zip=True)
    return blank("PNG", size=(8, 8), pnginfo=text)


def many_numbers():
    exif = Image.Exif()
    exif[IFD.GPSInfo] = {2: (1.5,) * 100_000}
    return blank("TIFF", size=(64, 64), exif=exif.tobytes())


FILES = {
    **{f"PNG {mode}": lambda mode=mode: blank("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")},
    "PNG with a transparent colour": lambda: blank("PNG", transparency=(0, 0, 0)),
    "tall PNG": lambda: blank("PNG", "L", (1, 5_000_000)),
    "wide PNG": lambda: cv2.imencode(".png", np.zeros((1, 1_000_000, 4), np.uint16))[1].tobytes(),
    "PNG of compressed text": compressed_text,
    "JPEG": lambda: blank("JPEG"),
    "progressive JPEG": lambda: blank("JPEG", "CMYK", progressive=True, subsampling=0),
    "JPEG in three scans": lambda: (
        (Path(__file__).parent / "data/three_scans.jpg").read_bytes().replace(b"\0\x40\0\x60", b"\x17\0\x17\0")
    ),
    "WebP": lambda: blank("WEBP", method=0),
    "WebP with alpha": lambda: blank("WEBP", "RGBA", method=0),
    "lossless WebP": lambda: blank("WEBP", lossless=True, method=0),
    **{f"TIFF {mode}": lambda mode=mode: blank("TIFF", mode, **ONE_STRIP) for mode in ("RGB", "F", "I;16", "YCbCr")},
    "turned TIFF": lambda: blank("TIFF", compression="tiff_lzw", tiffinfo={Base.Orientation: 6}),
    "TIFF with a huge tile": one_huge_tile,
    "TIFF of many numbers": many_numbers,
    "AVIF": lambda: blank("AVIF", "RGBA", speed=10, subsampling="4:4:4"),
    "AVIF that claims to be small": lambda: claiming_to_be_small(blank("AVIF", speed=10, subsampling="4:4:4")),
    "HEIC grid": lambda: blank("HEIF", tile_size=512, **QUICK_HEIC),
    "deep HEIC": lambda: blank("HEIF", "I;16", **QUICK_HEIC),
    "HEIC that claims to be small": lambda: claiming_to_be_small(blank("HEIF", chroma=444, **QUICK_HEIC)),
}


@pytest.fixture
def measure(tmp_path):
    def measure(data, *spare):
        (tmp_path / "photo").write_bytes(data)
        command = [sys.executable, Path(__file__).with_name("measure_memory.py"), tmp_path / "photo", *spare]
        outcome, peak, refused = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        return outcome, int(peak), refused == "True"

    return measure


@pytest.mark.parametrize("kind", FILES)
def test_a_limit_just_under_the_real_peak_refuses_the_file(measure, kind):
    outcome, peak, refused = measure(FILES[kind]())
    assert outcome == "read" or "claims" in kind
    assert refused, f"it took {peak} bytes"


def test_no_second_copy_is_made_at_full_size(measure):
    _, peak, _ = measure(FILES["PNG RGBA"]())
    assert peak < 1.5 * 4 * SIZE[0] * SIZE[1]


@pytest.mark.parametrize("kind", ["PNG RGB", "progressive JPEG", "WebP", "TIFF RGB", "AVIF", "HEIC grid"])
def test_too_little_memory_is_no_fault_of_the_photo(measure, kind):
    assert measure(FILES[kind](), "40000000")[0] == OutOfMemoryError.code
    assert not issubclass(OutOfMemoryError, InputError)


def test_the_refusal_says_what_to_do_and_that_helps():
    with pytest.raises(TooLargeError, match="limit is 60 MB: scale it down, or save it as a JPEG"):
        read_photo(blank("PNG"), memory=60_000_000)
    assert read_photo(blank("JPEG", size=(8000, 6000)), memory=60_000_000).original_size == (8000, 6000)


def test_a_jpeg_of_countless_segments_is_refused():
    data = blank("JPEG", size=(8, 8))
    with pytest.raises(InputError):
        read_photo(data[:2] + b"\xff\xe5\0\x02" * 1_000_000 + data[2:])
