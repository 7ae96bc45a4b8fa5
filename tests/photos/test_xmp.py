import io

import pillow_heif
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.PngImagePlugin import PngInfo

from sightmark.geo import Fix, Position
from sightmark.photos import read_photo
from sightmark.photos.xmp import position_in

pillow_heif.register_heif_opener()  # to write HEIC

HERE = Position(51.75, -1.25)


def packet(body="", attributes=""):
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF>'
        f'<rdf:Description {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def elements(prefix="exif", **fields):
    return "".join(f"<{prefix}:{name}>\n {value}\n</{prefix}:{name}>" for name, value in fields.items())


STANDARD = packet(elements(GPSLatitude="51,45.0N", GPSLongitude="1,15.0W"))


@pytest.mark.parametrize("prefix", ["exif", "ns1", "drone-dji"])
@pytest.mark.parametrize(
    "fields",
    [
        {"GPSLatitude": "51,45.0N", "GPSLongitude": "1,15W"},
        {"GPSLatitude": "51,45,0N", "GPSLongitude": "1,14,60w"},
        {"GPSLatitude": "51.75", "GPSLatitudeRef": "N", "GPSLongitude": "1.25", "GPSLongitudeRef": "West"},
        {"GPSLatitude": "51.75", "GPSLongitude": "-1.25", "GPSLongitudeRef": "W"},
        {"GPSLatitude": "51/1 45/1 0/1", "GPSLongitude": "1/1 1500/100 0/1", "GPSLongitudeRef": "W"},
        {"GPSLatitude": "51,75", "GPSLongitude": "-1,25"},
        {"GpsLatitude": "+51.75", "GpsLongtitude": "-1.25"},
        {"Latitude": "+51.75", "Longitude": "-1.25", "GPSDestLatitude": "3,0N"},
    ],
)
def test_spellings(prefix, fields):
    assert position_in(packet(elements(prefix, **fields))) == HERE
    assert position_in(packet(attributes=" ".join(f'{prefix}:{k}="{v}"' for k, v in fields.items()))) == HERE


@pytest.mark.parametrize("latitude", ["", "0", "nan", "95,0N", "51,75.0N", "51,45E", "1/0", "9" * 999, "about 5"])
def test_what_is_no_position(latitude):
    assert position_in(packet(elements(GPSLatitude=latitude, GPSLongitude="0"))) is None


def test_the_photos_own_position_goes_before_a_place_shown():
    shown = f"<e:LocationShown><rdf:li>{elements(GPSLatitude=1, GPSLongitude=2)}</rdf:li></e:LocationShown>"
    assert position_in(packet(shown + elements(GPSLatitude=51.75, GPSLongitude=-1.25))) == HERE


@pytest.mark.parametrize("xmp", [STANDARD + b"\0\0", STANDARD[:-30], STANDARD.decode().encode("utf-16")])
def test_packets_as_they_are_stored(xmp):
    assert position_in(xmp) == HERE


@pytest.mark.parametrize(
    "xmp",
    [
        b"",
        b"\xff\x00junk",
        b"<a>" * 1_000_000,
        b'<?xml version="1.0" encoding="nonsense"?><a/>',
        b'<!DOCTYPE a [<!ENTITY n "5">]><a GPSLatitude="&n;" GPSLongitude="&n;"/>',
    ],
    ids=["empty", "junk", "deep", "encoding", "entities"],
)
def test_hostile_xml_tells_nothing(xmp):
    assert position_in(xmp) is None


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_xmp_inside_a_photo_counts_where_exif_has_no_position(format):
    text, exif = PngInfo(), Image.Exif()
    text.add_itxt("XML:com.adobe.xmp", STANDARD.decode(), zip=True)
    exif[700] = STANDARD
    for expected in HERE, Position(3, 4):
        file = io.BytesIO()
        Image.new("RGB", (64, 64)).save(file, format, xmp=STANDARD, pnginfo=text, exif=exif.tobytes())
        assert read_photo(file.getvalue()).position == expected
        exif[IFD.GPSInfo] = {GPS.GPSLatitude: (3, 0, 0), GPS.GPSLongitude: (4, 0, 0)}


@pytest.mark.parametrize(
    ("stated", "accuracy"), [("25/2", 12.5), ("4.7", 4.7), ("0", None), ("1/0", None), ("-3", None), ("5 km", None)]
)
def test_the_accuracy_of_a_position(stated, accuracy):
    position = elements(GPSLatitude="51,45.0N", GPSLongitude="1,15.0W")
    as_element = packet(position + elements("exifEX", GPSHPositioningError=stated))
    for xmp in (as_element, packet(position, f'exif:GPSHPositioningError="{stated}"')):
        Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG", xmp=xmp)
        assert read_photo(file.getvalue()).fix == Fix(HERE, accuracy)
