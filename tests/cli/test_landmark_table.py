import unicodedata

import pytest

from sightmark.errors import InputError
from sightmark.geo import Position
from sightmark_server.importing.table.coordinates import position_from_cell
from sightmark_server.importing.table.landmarks import read_landmark_table

IDS = ["all_souls", "Café Lumière", "007", "東京タワー"]
CLEAN = (
    "folder,name,description,link,latitude,longitude\n"
    'all_souls,All Souls,"A college; old, and ""quiet""",https://example.org/a,51.753,-1.253\n'
    "Café Lumière,Café Lumière,Près du port,,43.297,0\n"
)
SEMICOLONS = (
    "folder;name;description;link;latitude;longitude\r\n"
    'all_souls;All Souls;"A college; old, and ""quiet""";https://example.org/a;51,753;-1,253\r\n'
    "Café Lumière;Café Lumière;Près du port;;43,297;0\r\n"
)
EXPECTED = {
    "all_souls": {
        "name": "All Souls",
        "description": 'A college; old, and "quiet"',
        "link": "https://example.org/a",
        "position": Position(51.753, -1.253),
    },
    "Café Lumière": {"name": "Café Lumière", "description": "Près du port", "position": Position(43.297, 0)},
}
SAVED = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "Excel's hint": f"sep=;\r\n{SEMICOLONS}".encode(),
    "Unicode text": SEMICOLONS.replace(";", "\t").replace("college\t", "college;").encode("utf-16"),
    "title and empty rows": f"Landmarks of our town,,,,,\n,,,,,\n{CLEAN},,,,,\n\n".encode(),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()).encode(),
    "other headings": CLEAN.replace(CLEAN.split("\n")[0], "ID, Title ,DESCRIPTION,URL,Lat (°),Lng").encode(),
    "repeated": (CLEAN + CLEAN).encode(),
    "names alone": (
        "name,description,link,position\n"
        'All Souls,"A college; old, and ""quiet""",https://example.org/a,"51.753, -1.253"\n'
        "Café Lumière,Près du port,n/a,43.297, 0\n"
    ).encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(data, ids=IDS):
        path = tmp_path / "landmarks.csv"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_landmark_table(path, ids)

    return read


@pytest.mark.parametrize("how", SAVED)
def test_however_it_was_saved_it_says_the_same(read, how):
    table = read(SAVED[how])
    assert (table.landmarks, table.problems) == (EXPECTED, [])


def test_windows_text_is_read_and_the_guess_is_told(read):
    table = read(SEMICOLONS.encode("cp1252"))
    assert table.landmarks == EXPECTED
    assert ["Western European" in problem for problem in table.problems] == [True]


@pytest.mark.parametrize(
    ("written", "folder"),
    [("7", "007"), ("ALL SOULS", "all_souls"), (unicodedata.normalize("NFD", IDS[1]), IDS[1]), (IDS[3], IDS[3])],
)
def test_rows_find_their_folders(read, written, folder):
    assert read(f"folder,name\n{written},X\n").landmarks == {folder: {"name": "X"}}


def test_a_description_may_have_several_lines(read):
    table = read('folder,description\r\n007,"One\r\nTwo"\r\nnowhere,x\r\n')
    assert table.landmarks == {"007": {"description": "One\nTwo"}}
    assert table.problems[0].startswith("line 4:")


def test_a_bad_cell_costs_only_itself(read):
    table = read("folder,name,link,lat,lon\n007,Bond,javascript:alert(1),51752,1\nall_souls,A,www.example.org,0,0\n")
    assert table.landmarks == {"007": {"name": "Bond"}, "all_souls": {"name": "A", "link": "https://www.example.org"}}
    assert [problem[:7] for problem in table.problems] == ["line 2:", "line 2:"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("folder,name\nall_soul,A", 'is it "all_souls"?'),
        ("folder,name\n,A\n", 'no folder with photos is called "A"'),
        ("folder,description\n007,old, and quiet", "quotation marks"),
        ("folder,lat,lon\n007,51.7,", "longitude is missing"),
        ("folder,name\n007,A\n007,B", "described differently"),
        ("folder,descripton\n007,A", "ignored the columns descripton"),
    ],
)
def test_doubts_are_reported(read, text, problem):
    assert [problem in each for each in read(text).problems] == [True]


def test_a_row_that_fits_two_folders_is_not_guessed(read):
    table = read("name,description\nOld Fort,x", ids=["old-fort", "old_fort"])
    assert not table.landmarks
    assert "old-fort, old_fort" in table.problems[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header"),
        (b"all_souls,All Souls", "no header"),
        (b"PK\x03\x04\x14\0\0\0", "not text"),
        (b"description,link\nx,y", "needs a"),
        (b"name,title\nx,y", "keep one"),
        (b'folder,name\n007,"Bond\nall_souls,A', "line 2 opens a quotation mark"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize(
    "text",
    [
        "51.75,-1.25",
        "(51.75, \u22121.25)",
        "51,75; -1,25",
        "51,75 -1,25",
        "5.175E+01, -1.25E+00",
        "51,75, -1,25",
        "51.75° N, 1.25° W",
        "\uff151.75, \uff0d1.25",
        "N 51.75 W 1.25",
        "1.25W 51.75N",
        "51°45'00\"N 1°15'00\"W",
        "51°45\u2032N 1°15\u2032W",
    ],
)
def test_positions_as_people_paste_them(text):
    assert position_from_cell(text) == Position(51.75, -1.25)


@pytest.mark.parametrize("text", ["51,75", "51,75,1", "51.75", "High Street", "91, 0.5", "51N 2S", "-1.2W, 51N"])
def test_what_is_not_surely_a_position_is_refused(text):
    with pytest.raises(InputError):
        position_from_cell(text)


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Latitude (N),Longitude (W)", "51.75,1.25"),
        ("lat [°N],long [°W]", "51.75,1.25"),
        ("lat,lon\n,°N,°W", "51.75,1.25"),
        ("lat_north,lon_west", "51.75,1.25"),
        ("Latitude,Longitude - W", "51.75,1.25"),
        ("Latitude (S),Longitude (W)", "51.75N,1.25W"),
        ("Latitude (N/S),Longitude (E/W)", "51.75,-1.25"),
        ("Latitude (+N/-S),Longitude (+E/-W)", "51.75,-1.25"),
        ("Latitude (Y),Longitude (west is negative)", "51.75,-1.25"),
        ("GPSLatitude,GPSLongitude", "51.75,-1.25"),
        ("Latitude (WGS84),Longitude (decimal degrees east)", "51.75,-1.25"),
        ("lat (DMS),lon (DMS)", "51°45'N,1°15'W"),
        ("coordinates (lon lat)", "-1.25 51.75"),
        ("coordinates (lon lat)", "51.75N 1.25W"),
        ("coordinates (lon lat)", "-1.25,51.75"),
        ('"position (x, y)"', '"-1.25, 51.75"'),
        ("Longitude/Latitude", "-1.25 51.75"),
        ("lnglat", "-1.25 51.75"),
        ("latlong", "51.75 -1.25"),
        ("position (°N °W)", "51.75 1.25"),
        ("location (GeoJSON)", '"[-1.25, 51.75]"'),
        ("position", "POINT(-1.25 51.75)"),
        ("WKT", "SRID=4326;Point Z (-1.25 51.75 60)"),
    ],
)
def test_what_a_heading_says_of_its_numbers_is_heeded(read, headings, cells):
    table = read(f"folder,{headings}\n007,{cells}\n")
    assert (table.landmarks, table.problems) == ({"007": {"position": Position(51.75, -1.25)}}, [])


@pytest.mark.parametrize(
    ("headings", "cells", "cause"),
    [
        ("lat,Longitude (W)", "51.75,-1.25", "has a sign"),
        ("lat (rad),lon (rad)", "0.9,0.02", "lat (rad) and lon (rad)"),
        ("latitudeE7,longitudeE7", "5,1", "latitudeE7"),
        ("lat,lon (east is negative)", "51.75,1.25", "east is negative"),
        ("lat,long (from Paris)", "51.75,1.25", "from Paris"),
        ("lat,lon,E/W", "51.75,1.25,W", "E/W"),
        ("lat,lon,GPSLongitudeRef", "51.75,1.25,W", "GPSLongitudeRef"),
        ("lat deg,lat min,lon deg,lon min", "51,45,1,15", "lat min"),
        ("lat (DMS),lon (DMS)", "51.4500,1.1500", "lacks the minutes"),
        ("position (UTM)", "51.5 57.3", "UTM"),
        ("position (lat lon)", "POINT(51.75 -1.25)", "longitude first"),
        ("position", "SRID=3857;POINT(5.5 6.5)", "not a position"),
    ],
)
def test_numbers_that_may_mean_something_else_give_no_position(read, headings, cells, cause):
    table = read(f"folder,name,{headings}\n007,Bond,{cells}\n")
    assert table.landmarks == {"007": {"name": "Bond"}}
    assert [cause in problem for problem in table.problems] == [True]


def test_other_columns_that_sound_like_coordinates_do_no_harm(read):
    table = read("folder,long description,location name,lat,lon\n007,x,y,51.75,-1.25\n")
    assert table.landmarks == {"007": {"position": Position(51.75, -1.25)}}


@pytest.mark.parametrize(
    ("written", "folder"),
    [("1.1", "11"), ("11", "1.1"), ("Hall 1-2", "hall_12"), ("11.0", "110"), ("0.7", "7"), ("-1", "1"), ("1²", "12")],
)
def test_different_numbers_are_different_folders(read, written, folder):
    table = read(f"folder,name\n{written},X\n", ids=[folder])
    assert not table.landmarks
    assert "no folder" in table.problems[0]


def test_numbers_may_be_set_apart_in_any_way(read):
    assert read("folder,name\n1.1,X\n", ids=["11", "1_1"]).landmarks == {"1_1": {"name": "X"}}


@pytest.mark.parametrize(
    "text",
    [
        "folder,name,description\n007,Bond, James,\nall_souls,A,\n",
        "folder,name,description\n007,Bond,James,\nall_souls,A\n",
        "folder,name,description,\n007,Bond, James,x\nall_souls,A,,\n",
        "folder,name,lat,lon,description,link\n007,B,51,75,1,25,,\nall_souls,A,,,,\n",
        'folder,name,position\n007,Bond, James,"51.75, -1.25"\nall_souls,A,\n',
        "folder,name,position\n007,Bond, James,\nall_souls,A,\n",
    ],
)
def test_a_shifted_row_is_not_used(read, text):
    table = read(text)
    assert table.landmarks == {"all_souls": {"name": "A"}}
    assert [problem.startswith("line 2:") and "cells under" in problem for problem in table.problems] == [True]


def test_a_delimiter_at_the_end_of_every_row_is_no_shift(read):
    assert read("folder,name\n007,B,\nall_souls,A,\n").landmarks == {"007": {"name": "B"}, "all_souls": {"name": "A"}}
    assert not read("folder,name,link\n007,Bond, J.,\nall_souls,All Souls, Oxford,\n").landmarks


@pytest.mark.parametrize(
    ("rows", "description"),
    [
        ('007,"Bond,x\nall_souls,A,"old, quiet"', "old, quiet"),
        ('007,Bond,"x\nall_souls,A,a gun of 12"', 'a gun of 12"'),
        ('007,Bond,"x\nall_souls,A,the "old" one', 'the "old" one'),
        ('007,Bond,"x\nall_souls,A,"one\ntwo"', "one\ntwo"),
        ('007,"Bond,"x"\nall_souls,A,y', "y"),
    ],
)
def test_a_stray_quote_costs_only_its_own_row(read, rows, description):
    table = read(f"folder,name,description\n{rows}\n")
    assert table.landmarks == {"all_souls": {"name": "A", "description": description}}
    assert [problem.startswith("line 2: a stray quot") for problem in table.problems] == [True]


def test_a_line_of_a_description_may_start_with_a_landmark(read):
    table = read('folder,name,description\n007,B,"Near\nAll Souls, Oxford" \n')
    assert (table.landmarks, table.problems) == ({"007": {"name": "B", "description": "Near\nAll Souls, Oxford"}}, [])


@pytest.mark.parametrize(
    "value", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#¡VALOR!", "#ЗНАЧ!", "Err:502", "####"]
)
def test_a_spreadsheets_error_is_no_value(read, value):
    table = read(f"folder,name,description,link\n007,{value},{value},www.a.org\n{value},X\n", ids=["007", "na", "ref"])
    assert table.landmarks == {"007": {"link": "https://www.a.org"}}
    assert [value in problem for problem in table.problems] == [True] * 3


@pytest.mark.parametrize(("name", "kept"), [("NULL", 0), ("NaN", 0), ("n/a", 0), ("Nan", 1), ("#1", 1), ("#LOVE", 1)])
def test_names_that_look_like_no_name(read, name, kept):
    assert read(f"folder,name\n007,{name}\n").landmarks == {"007": {"name": name} if kept else {}}


UNSTATED = "give the default text's language"


@pytest.mark.parametrize(
    ("heading", "tag"),
    [
        *((heading, "nl") for heading in ("name_nl", "Name NL", "Name (nl)", "name:nl", "NL title", "nameNl")),
        *((heading, "nl") for heading in ("Dutch name", "Name in Dutch", "name [Nederlands]", "name_nl (optional)")),
        *((heading, "pt-BR") for heading in ("name_pt-BR", "NAME_PT_BR", "Name (Brazilian Portuguese)")),
        ("name_zh-hant", "zh-Hant"),
        ("name 日本語", "ja"),
        ("name Indonesian", "id"),
    ],
)
def test_a_translation_however_its_heading_is_typed(read, heading, tag):
    table = read(f"folder,{heading},name,description_de\nall_souls,Aller  zielen,All Souls,Alt\n007,n/a,,\n")
    fields = {"name": "All Souls", "names": {tag: "Aller zielen"}, "descriptions": {"de": "Alt"}}
    assert table.landmarks == {"all_souls": fields, "007": {}}
    assert [problem.startswith(UNSTATED) for problem in table.problems] == [True]


@pytest.mark.parametrize("heading", ["name_old", "alt name", "name_new", "name_jp", "name_nl_old", "name_2", "link_nl"])
def test_a_column_that_is_no_language_is_ignored_aloud(read, heading):
    table = read(f"folder,name,{heading}\nall_souls,All Souls,x\n")
    assert table.landmarks == {"all_souls": {"name": "All Souls"}}
    assert [f"ignored the columns {heading};" in problem for problem in table.problems] == [True]


@pytest.mark.parametrize(
    ("heading", "name"), [("name_id", "Indonesian"), ("Name UK", "Ukrainian"), ("name_geo", "Georgian")]
)
def test_a_code_with_two_meanings_is_not_read_in_silence(read, heading, name):
    assert f"read {heading} as {name}" in read(f"folder,name,{heading}\nall_souls,All Souls,x\n").problems[0]


def test_which_column_is_the_default_text(read, tmp_path):
    assert read("folder,name_nl\n007,Bond\n").landmarks == {"007": {"names": {"nl": "Bond"}}}
    both = {"007": {"name": "Spy", "names": {"nl": "Spion"}}}
    assert read("folder,Name (English),Name (Dutch)\n007,Spy,Spion\n").landmarks == both
    read("folder,name_nl,name_en\n007,Spion,Spy\n")
    stated = read_landmark_table(tmp_path / "landmarks.csv", IDS, "en-GB")
    assert (stated.landmarks, stated.problems) == (both, [])
    with pytest.raises(InputError, match="name_nl and Name NL each give"):
        read("folder,name_nl,Name NL\n007,a,b\n")


def test_a_bad_translation_costs_only_its_cell(read):
    table = read(f"folder,name_nl,name_de,name_fr,name_es\n007,#N/A,{'x' * 300},Espion,Espía\n")
    assert table.landmarks == {"007": {"names": {"fr": "Espion", "es": "Espía"}}}
    assert len([problem for problem in table.problems if problem.startswith("line 2")]) == 2
