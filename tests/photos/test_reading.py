import io
import random
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import AppendingTiffWriter, IFDRational

from sightmark.errors import PhotoError, TooLargeError
from sightmark.geo import Fix, Position
from sightmark.photos import as_photo, open_photo, read_photo

pillow_heif.register_heif_opener()  # to write HEIC
pytestmark = pytest.mark.filterwarnings("error")

DATA = Path(__file__).parent / "data"  # SCENE, as libjpeg-turbo's cjpeg writes what Pillow cannot
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"]
CORNERS = np.array([[(220, 30, 30), (30, 200, 30)], [(30, 30, 220), (230, 230, 40)]], np.uint8)
SCENE = Image.fromarray(CORNERS).resize((96, 64), Image.Resampling.NEAREST)


def saved(image=SCENE, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def exif_with(orientation=1, gps=None):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    if gps:
        exif[IFD.GPSInfo] = gps
    return exif.tobytes()


def gps(lat, lon, north="N", east="E"):
    return {GPS.GPSLatitudeRef: north, GPS.GPSLatitude: lat, GPS.GPSLongitudeRef: east, GPS.GPSLongitude: lon}


def assert_shows(photo, expected=SCENE):
    assert photo.original_size == expected.size
    assert photo.rgb.dtype == np.uint8
    assert np.abs(photo.rgb - np.asarray(expected.convert("RGB"), int)).mean() < 8


def with_segment(jpeg, marker, payload):
    return jpeg[:2] + bytes([0xFF, marker]) + (len(payload) + 2).to_bytes(2) + payload + jpeg[2:]


def png_chunk(kind, payload, checksum=None):
    return len(payload).to_bytes(4) + kind + payload + (checksum or zlib.crc32(kind + payload).to_bytes(4))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_turned_exactly_once(format, orientation):
    tagged = SCENE.copy()
    tagged.getexif()[Base.Orientation] = orientation
    photo = read_photo(saved(SCENE, format, exif=exif_with(orientation)))
    assert_shows(photo, ImageOps.exif_transpose(tagged))


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_its_position(format):
    data = saved(SCENE, format, exif=exif_with(gps=gps((33, 30, 0), (70, 45, 0), "S", "W")))
    assert read_photo(data).position == Position(-33.5, -70.75)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("stated", "accuracy"), [(IFDRational(25, 2), 12.5), (0, None), (IFDRational(0, 0), None)])
def test_every_format_gives_the_accuracy_of_its_position(format, stated, accuracy):
    data = saved(SCENE, format, exif=exif_with(gps=gps((33, 30, 0), (70, 45, 0)) | {GPS.GPSHPositioningError: stated}))
    assert read_photo(data).turned(1).fix == Fix(Position(33.5, 70.75), accuracy)


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("format", ["AVIF", "HEIF"])
def test_an_orientation_that_only_exif_gives(format, orientation):
    tagged = SCENE.copy()
    tagged.getexif()[Base.Orientation] = orientation
    assert_shows(read_photo(only_in_exif(format, orientation)), ImageOps.exif_transpose(tagged))


@pytest.mark.parametrize("format", ["AVIF", "HEIF"])
def test_exif_that_was_copied_from_before_the_pixels_were_turned(format):
    assert_shows(read_photo(only_in_exif(format, 6, {Base.ExifImageWidth: 64, Base.ExifImageHeight: 96})))


def only_in_exif(format, orientation, sizes=None):
    """The encoders would write an orientation as a box, so it goes under another tag's number until they are done."""
    exif = Image.Exif()
    exif[Base.SamplesPerPixel] = orientation
    exif[IFD.Exif] = sizes or {}
    data = saved(SCENE, format, exif=exif.tobytes())
    assert b"irot" not in data and b"imir" not in data
    return data.replace(b"\x01\x15\0\x03", b"\x01\x12\0\x03")


JPEGS = {
    "baseline": saved(),
    "progressive": saved(progressive=True),
    "restarts": saved(restart_marker_blocks=1),
    "three scans": (DATA / "three_scans.jpg").read_bytes(),
    "lossless": (DATA / "lossless.jpg").read_bytes(),
}
VIDEOS = [b"\0\0\0\x18ftypmp42" + random.Random(seed).randbytes(70_000) for seed in range(300)]


@pytest.mark.parametrize("end", [b"\xff\xd9", b""], ids=["end marker", "no end marker"])
@pytest.mark.parametrize("kind", JPEGS)
def test_whatever_follows_a_jpeg_leaves_its_pixels_alone(kind, end):
    whole = read_photo(JPEGS[kind])
    assert_shows(whole)
    for trailer in b"", bytes(999), b"\xff" * 999, saved(SCENE.rotate(180), progressive=True), *VIDEOS:
        assert np.array_equal(read_photo(JPEGS[kind][:-2] + end + trailer).rgb, whole.rgb)


def test_a_trailer_does_not_make_up_for_missing_pixels():
    data = saved(Image.fromarray(np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)))
    for trailer in VIDEOS[0], saved():
        with pytest.raises(PhotoError, match="damaged or incomplete"):
            read_photo(data[: len(data) // 2] + trailer)


def test_a_lossless_jpeg_is_scaled_after_decoding():
    assert np.array_equal(read_photo(JPEGS["lossless"], side=24).rgb, SCENE.reduce(4))


def test_arithmetic_coding_across_the_blocks_that_pillow_reads():
    data = (DATA / "arithmetic.jpg").read_bytes()
    scan, table = data.index(b"\xff\xda"), data[data.index(b"\xff\xdb") :][:69]
    assert_shows(read_photo(data[:scan] + table * ((2**16 - scan - 20) // 69) + data[scan:]))


def tiff_with(tags, image=SCENE):
    """Pillow writes some tags its own way, so each goes under a private number until it is done."""
    data = saved(image, "TIFF", tiffinfo={65000 + at: value for at, value in enumerate(tags.values())})
    for at, tag in enumerate(tags):
        for kind in b"\x03\0\x01\0\0\0", b"\x04\0\x01\0\0\0":
            data = data.replace(struct.pack("<H", tag) + kind, b"\xff\xff" + kind)
            data = data.replace(struct.pack("<H", 65000 + at) + kind, struct.pack("<H", tag) + kind)
    return data


NEF = {Base.NewSubfileType: 1, Base.SubIFDs: 8}
REFUSED = {
    "raw file": [
        tiff_with(NEF),
        tiff_with({Base.DNGVersion: 1}),
        tiff_with({Base.PhotometricInterpretation: 32803, Base.Compression: 65535}),
        tiff_with({Base.SubIFDs: 8}).replace(b"\0\x01\x04\0", b"\xfe\xff\x04\0"),  # ARW: the first has no size
        tiff_with({**NEF, Base.Compression: 7}, SCENE.resize((1200, 800))),
        b"II*\0\x10\0\0\0CR\x02\0" + bytes(20),
        b"\0\0\0\x18ftypcrx ",
        b"IIRO\x08\0\0\0",
        b"IIU\0\x18\0\0\0",
        b"FUJIFILMCCD-RAW ",
    ],
    "JPEG XL": [b"\xff\x0a\xfa", b"\0\0\0\x0cJXL \r\n\x87\n", tiff_with({Base.Compression: 50002})],
    "JPEG 2000": [saved(format="JPEG2000"), tiff_with({Base.Compression: 34712})],
    "GIF": [saved(format="GIF")],
    "BMP": [saved(format="BMP")],
    "PDF": [saved(format="PDF")],
    "PSD": [b"8BPS\0\x01"],
    "video": [VIDEOS[0], b"\0\0\0\x14ftypqt  ", b"RIFF\0\0\0\0AVI LIST", b"\x1aE\xdf\xa3"],
    "12-bit JPEG": [(DATA / "twelve_bits.jpg").read_bytes()],
    "JPEG-LS": [saved().replace(b"\xff\xc0", b"\xff\xf7")],
    "3 channels of 32 bits": [cv2.imencode(".tiff", np.ones((8, 8, 3), np.float32), [259, 1])[1].tobytes()],
    "a kind of HEIF": [saved(format="HEIF").replace(b"hvc1", b"jpeg")],
    "git lfs pull": [b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\n"],
    "[Cc]loud": [b"", bytes(5000), b"bplist00\xd3\x01\x02\\NSURLNameKey"],
    "web page": [b"\n<!DOCTYPE html>"],
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_named_and_not_called_damaged(name):
    for data in REFUSED[name]:
        with pytest.raises(PhotoError, match=name) as refusal:
            read_photo(data)
        assert "damaged" not in str(refusal.value)


def test_a_raw_file_that_starts_with_a_large_preview():
    preview = SCENE.resize((1200, 800), Image.Resampling.NEAREST)
    assert read_photo(tiff_with(NEF, preview)).original_size == preview.size


@pytest.mark.parametrize(("reduced", "size"), [(1, (96, 64)), (0, (24, 16))])
def test_a_tiff_that_starts_with_a_thumbnail_gives_its_largest_page(reduced, size):
    file = io.BytesIO()
    tags = {Base.NewSubfileType: reduced, IFD.GPSInfo: gps((1, 0, 0), (2, 0, 0))}
    with AppendingTiffWriter(file) as pages:
        for page, info in (SCENE.reduce(4), tags), (SCENE, {}), (SCENE.reduce(2), {Base.NewSubfileType: 1}):
            page.save(pages, "TIFF", tiffinfo=info)
            pages.newFrame()
    photo = read_photo(file.getvalue())
    assert_shows(photo, SCENE.resize(size, Image.Resampling.NEAREST))
    assert photo.position == Position(1, 2)


@pytest.mark.parametrize(
    ("before", "answer"), [("", "(96, 64)"), ("sys.modules['pillow_heif'] = None", "has no decoder")]
)
def test_heic_needs_no_registration_and_the_core_needs_no_plugin(tmp_path, before, answer):
    (path := tmp_path / "photo.heic").write_bytes(saved(format="HEIF"))
    program = f"import sys\n{before}\nfrom sightmark.photos import *\nprint(open_photo(sys.argv[1]).original_size)"
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert answer in done.stdout + done.stderr


@pytest.mark.parametrize(("name", "cause"), [("", "a folder"), ("absent.jpg", "No such file")])
def test_paths_that_are_no_photo(tmp_path, name, cause):
    with pytest.raises(PhotoError, match=cause):
        open_photo(tmp_path / name)


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("JPEG", "L"), ("PNG", "P"), ("PNG", "LA"), ("PNG", "1"), ("TIFF", "RGBA")],
)
def test_colour_modes(format, mode):
    image = SCENE.convert(mode)
    assert_shows(read_photo(saved(image, format)), image)


@pytest.mark.parametrize("extension", [".png", ".tiff"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_sixteen_bits_are_scaled_not_clipped(extension, mode):
    image = SCENE.convert(mode)
    deep = np.asarray(image, np.uint16) * 257
    data = cv2.imencode(extension, deep[..., ::-1] if mode == "RGB" else deep)[1].tobytes()
    assert_shows(read_photo(data), image)


def test_floating_point_levels_are_stretched():
    ramp = np.tile(np.linspace(0, 1, 96, dtype=np.float32), (64, 1))
    assert_shows(read_photo(saved(Image.fromarray(ramp), "TIFF")), Image.fromarray((ramp * 255).astype(np.uint8)))


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_what_is_transparent_becomes_white(mode):
    image = SCENE.convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 48, 64))
    expected = SCENE.copy()
    expected.paste("white", (0, 0, 48, 64))
    assert_shows(read_photo(saved(image.convert(mode), "PNG")), expected)


BROKEN_EXIF = [b"", b"nonsense", b"II*\0\xff\xff\xff\x7f", b"MM\0*\0\0\0\x08\xff\xff\x01\x12"]


@pytest.mark.parametrize("broken", BROKEN_EXIF)
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
def test_broken_exif_never_rejects_good_pixels(format, broken):
    data = saved(SCENE, format, exif=exif_with(gps=gps((1, 0, 0), (2, 0, 0))))
    start = data.index(b"MM\0*")
    photo = read_photo(data[:start] + broken.ljust(40, b"\xee") + data[start + 40 :])
    assert_shows(photo)
    assert photo.position is None


def test_pillows_warnings_reach_no_thread_and_the_filters_stay_as_they_were():
    data = saved(SCENE, "PNG", exif=b"Exif\0\0" + BROKEN_EXIF[-1])
    with warnings.catch_warnings(record=True, action="always") as caught, ThreadPoolExecutor(4) as threads:
        before = list(warnings.filters)
        for photo in threads.map(as_photo, [data] * 200 + [Image.open(io.BytesIO(data))]):
            assert_shows(photo)
        assert (caught, warnings.filters) == ([], before)
    with pytest.warns(UserWarning, match="Corrupt EXIF"):
        Image.open(io.BytesIO(data)).getexif()


def test_a_source_that_cannot_be_read_is_a_photo_error(tmp_path):
    (path := tmp_path / "scene.jpg").write_bytes(saved())
    with path.open("rb") as closed, Image.open(path) as never_loaded:
        pass
    with (tmp_path / "new.jpg").open("wb") as for_writing:
        files = [(closed, "closed file"), (for_writing, "'rb'"), ("a\0.jpg", "not a path"), ("\ud800", "not a path")]
        for source, cause in [*files, (never_loaded, "closed"), (Image.new("RGB", (0, 5)), "empty")]:
            with pytest.raises(PhotoError, match=cause):
                as_photo(source)


def test_a_stream_needs_only_to_be_readable():
    assert_shows(as_photo(SimpleNamespace(read=io.BytesIO(saved()).read)))


def test_a_tiff_whose_gps_pointer_leads_nowhere():
    data = saved(SCENE, "TIFF", exif=exif_with(gps=gps((1, 0, 0), (2, 0, 0))))
    at = data.index(struct.pack("<HHL", IFD.GPSInfo, 4, 1)) + 8
    assert_shows(read_photo(data[:at] + b"\xf0\xff\xff\x7f" + data[at + 4 :]))


@pytest.mark.parametrize(
    ("marker", "payload"), [(0xE0, b"JFIF"), (0xE2, b"ICC_PROFILE\0"), (0xEE, b"Adobe"), (0xE2, b"MPF\0junk")]
)
def test_a_broken_jpeg_segment_keeps_pixels_and_orientation(marker, payload):
    data = saved(SCENE.rotate(180), exif=exif_with(3))
    assert_shows(read_photo(with_segment(data, marker, payload)))


@pytest.mark.parametrize(
    "chunk",
    [
        png_chunk(b"tEXt", b"Title\0x", checksum=b"1234"),
        png_chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(5_000_000))),
        png_chunk(b"iCCP", b"x\0\x07junk"),
        png_chunk(b"pHYs", b"\0"),
    ],
    ids=["checksum", "huge text", "profile", "resolution"],
)
def test_a_broken_png_chunk_keeps_the_pixels(chunk):
    data = saved(SCENE, "PNG")
    assert_shows(read_photo(data[:33] + chunk + data[33:]))


UNKNOWN = IFDRational(0, 0)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (gps((0, 0, 0), (0, 0, 0)), None),
        (gps((UNKNOWN,) * 3, (UNKNOWN,) * 3), None),
        (gps((51, 30, 0), (UNKNOWN,) * 3), None),
        (gps((95, 0, 0), (1, 0, 0)), None),
        ({GPS.GPSLatitude: (51, 30, 0)}, None),
        (gps((51, 30, 0), (0, 0, 0)), Position(51.5, 0)),
        (gps((0, 0, 0), (32, 30, 0)), Position(0, 32.5)),
        (gps((51, 22.5, UNKNOWN), (1, 15, UNKNOWN), "n", "w"), Position(51.375, -1.25)),
    ],
)
def test_positions(tags, expected):
    assert read_photo(saved(exif=exif_with(gps=tags))).position == expected


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    ("size", "expected"),
    [((96, 64), (96, 64)), ((1000, 1500), (427, 640)), ((2600, 1300), (640, 320)), ((4000, 2), (640, 1))],
)
def test_photos_shrink_to_the_side_and_never_grow(format, size, expected):
    photo = read_photo(saved(SCENE.resize(size), format))
    assert photo.gray.shape[::-1] == expected
    assert photo.original_size == size


@pytest.mark.parametrize(("format", "options"), [("JPEG", {}), ("TIFF", {"compression": "packbits"})])
def test_two_hundred_megapixels_with_pillows_own_limit_left_alone(format, options):
    photo = read_photo(saved(Image.new("L", (16320, 12240), 90), format, **options))
    assert photo.rgb.shape == (480, 640, 3)
    assert photo.original_size == (16320, 12240)
    assert (photo.rgb == 90).all()
    assert Image.MAX_IMAGE_PIXELS < 100_000_000


def test_too_many_pixels_are_refused_from_the_header():
    data = saved(SCENE, "PNG")
    header = png_chunk(b"IHDR", struct.pack(">LL", 60000, 60000) + data[24:29])
    with pytest.raises(TooLargeError, match="60000 x 60000"):
        read_photo(data[:8] + header + data[33:])


@pytest.mark.parametrize("format", FORMATS)
def test_half_a_file_is_refused(format):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))
    data = saved(noise, format)
    with pytest.raises(PhotoError, match="damaged or incomplete"):
        read_photo(data[: len(data) // 2])


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"Dear all", "not a JPEG"), (b"\xff\xd8\xff", "damaged")])
def test_other_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(PhotoError, match=cause):
        read_photo(data)


@pytest.mark.parametrize("format", FORMATS)
def test_damage_gives_a_photo_or_a_clear_error(format):
    whole = saved(SCENE, format, exif=exif_with(6, gps((1, 2, 3), (4, 5, 6))))

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.dictionaries(st.integers(0, min(len(whole), 700) - 1), st.integers(0, 255), min_size=1, max_size=3))
    def check(changes):
        try:
            photo = read_photo(bytes(changes.get(at, byte) for at, byte in enumerate(whole)))
        except (PhotoError, TooLargeError):
            return
        assert photo.rgb.shape[2] == 3
        assert max(photo.rgb.shape) <= 640

    check()


def test_turning():
    assert_shows(read_photo(saved()).turned(1), SCENE.rotate(90, expand=True))


@pytest.mark.parametrize("orientation", [3, 5, 6, 8])
def test_real_orientations_show_one_scene(shared_photos, orientation):
    upright, other = (read_photo((shared_photos / f"formats/Landscape_{n}.jpg").read_bytes()) for n in (1, orientation))
    assert other.original_size == upright.original_size
    assert np.abs(other.gray.astype(int) - upright.gray).mean() < 3


@pytest.mark.parametrize(
    ("name", "size", "position"),
    [
        ("DSCN0010.jpg", (640, 480), (43.4674, 11.8851)),
        ("HMD_Nokia_8.3_5G.jpg", (4608, 1976), (60.1467, 24.9068)),
        ("IMG_5195.HEIC", (2566, 3313), (39.0513, -94.2888)),
        ("iphone_13_pro_max.HEIC", (3024, 4032), None),
    ],
)
def test_real_phone_and_camera_files(shared_photos, name, size, position):
    photo = read_photo((shared_photos / "formats" / name).read_bytes())
    assert photo.original_size == size
    assert (photo.position and (round(photo.position.lat, 4), round(photo.position.lon, 4))) == position
