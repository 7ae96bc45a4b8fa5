import pytest

from sightmark.geo import Position
from sightmark_client.app.state import wording
from sightmark_client.app.state.links import map_link, web_link


@pytest.mark.parametrize(
    ("number", "text"),
    [(1, "1 byte"), (412, "412 bytes"), (48_200, "48 KB"), (999_900, "1.0 MB"), (3_100_000, "3.1 MB")],
)
def test_sizes(number, text):
    assert wording.size(number) == text


@pytest.mark.parametrize(
    ("end", "text"),
    [
        (Position(0.0001, 179.999), "Within a few steps"),
        (Position(0.00899, 179.999), "1.0 km north"),
        (Position(0, -179.999), "220 m east"),
        (Position(-1, 179), "157 km south-west"),
    ],
)
def test_distance_and_direction(end, text):
    assert wording.way(Position(0, 179.999), end) == text


def test_no_answer_is_called_certain():
    assert wording.sureness(1.0) == "Very sure · 99%"


@pytest.mark.parametrize(
    "link",
    ["", "file:///photo", "javascript:alert(1)", "intent://a#Intent;end", "tel:1", "-x", "https:///a", "http://a\n.b"],
)
def test_only_web_links_open(link):
    assert web_link(link) is None


def test_links_are_encoded():
    assert web_link(' HTTPS://guide.invalid/Église "1" ') == "https://guide.invalid/%C3%89glise%20%221%22"
    assert map_link(Position(1, -2), "A (b)&c", for_map_app=True).endswith("?q=1.000000,-2.000000(A%20%28b%29%26c)")


def test_other_peoples_text_is_cleaned_and_has_an_end():
    assert wording.plain("Cafe\N{COMBINING ACUTE ACCENT}\x00\r\n[b]") == "Café\n[b]"
    assert wording.plain("a" * 10**6) == "a" * 1500 + "…"
    assert wording.plain("a\n" * 500).count("\n") < 30
