"""Which format a file has, by its first bytes. What cannot be read is refused by name."""

import re
from contextlib import suppress
from functools import cache

# Importing a plugin registers its format with Pillow.
from PIL import AvifImagePlugin, Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, WebPImagePlugin  # noqa: F401

from sightmark.errors import PhotoError

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")
RAW = "a camera's raw file: export it as JPEG"


def unsupported(what: str) -> str:
    return f"{what}, which is not supported: save it as an ordinary JPEG"


_OTHERS = {
    rb"\Z": "the file is empty: if it is kept in the cloud, download it first",
    rb"\0{64}": "the file starts with zeros: it was not copied whole, or is a placeholder for a file in the cloud",
    rb"version https://git-lfs": "a Git LFS pointer, not the photo itself: run `git lfs pull`",
    rb"/annex/objects/": "a git-annex pointer, not the photo itself: run `git annex get`",
    rb"bplist00.*NSURL": "an iCloud placeholder, not the photo itself: download it first",
    rb"L\0\0\0\x01\x14\x02\0|book\0{4}mark|\[InternetShortcut": "a shortcut, not the photo itself",
    rb"IIR[OS]|MMOR|IIU\0|FUJIFILM|FOVb|\0MRM|II.{4}HEAPCCDR|.{4}ftypcrx ": RAW,
    rb"\xff\x0a|\0\0\0\x0cJXL ": unsupported("a JPEG XL image"),
    rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ": unsupported("a JPEG 2000 image"),
    rb"II\xbc": unsupported("a JPEG XR image"),
    rb"GIF8[79]a": unsupported("a GIF image"),
    rb"BM.{4}\0{4}": unsupported("a BMP image"),
    rb"8BPS": unsupported("a Photoshop (PSD) file"),
    rb"gimp xcf": unsupported("a GIMP file"),
    rb"v/1\x01|#\?RADIANCE": unsupported("an OpenEXR or Radiance image"),
    rb"P[1-6]\s+[#\d]": unsupported("a Netpbm image"),
    rb"%PDF": unsupported("a PDF document"),
    rb"(?i)\s*<(!doctype html|html)": "a web page, not a photo",
    rb"(<\?xml.*)?<svg": unsupported("an SVG drawing"),
    rb"PK\x03\x04|Rar!|7z\xbc\xaf|\x1f\x8b": "an archive or a document, not a photo",
    rb".{4}ftyp(hei|hev|avi|m[is]f)": unsupported("a kind of HEIC or AVIF that this device has no decoder for"),
    rb".{4}ftypM4A|ID3|RIFF.{4}WAVE": "a sound recording, not a photo",
    rb".{4}(ftyp|moov|mdat|wide)|RIFF.{4}AVI |\x1aE\xdf\xa3|0&\xb2u|\0\0\x01\xba|FLV\x01|.{4}G@.{190}G": (
        "a video, not a photo"
    ),
}


def format_of(start: bytes) -> str:
    """Pillow's name for the format. PhotoError if the file is not a photo that can be read."""
    if start[4:8] == b"ftyp":
        register_heif()
    accepts = {name: Image.OPEN[name][1] for name in FORMATS if name in Image.OPEN}
    if formats := [name for name, accept in accepts.items() if accept and accept(start[:16]) is True]:
        return formats[0 if re.search(b"avi[fs]|av01", start[:512]) else -1]  # AVIF and HEIF can start alike
    causes = (cause for pattern, cause in _OTHERS.items() if re.match(pattern, start[:512], re.DOTALL))
    raise PhotoError(next(causes, "not a JPEG, HEIC, AVIF, WebP, PNG or TIFF photo"))


@cache
def register_heif() -> None:
    with suppress(ImportError):  # the plugin has no Android build
        import pillow_heif

        pillow_heif.register_heif_opener(depth_images=False, aux_images=False, thumbnails=False)
