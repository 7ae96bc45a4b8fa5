"""Answers as values: read from JSON, and weighed against those of other cities."""

import json
from dataclasses import replace

import pytest

from sightmark.answer import Answer, Match, Reference, winner_of
from sightmark.geo import Position
from sightmark.json_records import MALFORMED, from_json

TOWER = Match("tower", "Tower", 0.9, "17", Position(35, -40), (0.1, 0.2, 0.8, 0.9))
ANSWER = Answer("near", "query", 498, TOWER, (Reference("17", "tower", 41.2), Reference("3", None, 2)), (TOWER,))


def test_an_answer_survives_json():
    assert from_json(Answer, json.loads(json.dumps(ANSWER.to_dict()))) == ANSWER
    assert "candidates" not in replace(ANSWER, candidates=()).to_dict()


@pytest.mark.parametrize(
    ("good", "bad"),
    [('"near"', "7"), ("0.9,", '"0.9",'), ("41.2", "NaN"), ("0.1, ", ""), ('"match"', '"other"'), ("498", "null")],
)
def test_json_of_another_shape_is_refused(good, bad):
    data = json.loads(json.dumps(ANSWER.to_dict()).replace(good, bad))
    with pytest.raises(MALFORMED):
        from_json(Answer, data)


def winner(*named, candidates=0):
    matches = [name and replace(TOWER, landmark=name, name=name, confidence=sure) for name, sure in named]
    answers = [Answer(f"city{number}", "query", 498, match, ()) for number, match in enumerate(matches)]
    return winner_of(answers, candidates=candidates)


def test_a_name_without_a_rival_stands_as_it_is():
    assert winner((None, 0), (None, 0)).city == "city0"
    assert winner((None, 0), ("dome", 0.65)).match.confidence == 0.65


def test_different_names_compete_by_their_odds():
    clear = winner(("tower", 0.8), ("dome", 0.95))
    assert (clear.city, clear.match.confidence) == ("city1", round(19 / (1 + 19 + 4), 3))
    doubtful = winner(("tower", 0.8), ("dome", 0.85), candidates=3)
    assert (doubtful.city, doubtful.match, [each.name for each in doubtful.candidates]) == ("city1", None, ["dome"])
    assert winner(("tower", 0.8), ("dome", 0.85)).candidates == ()


def test_a_building_that_two_cities_list_is_no_rival_to_itself():
    assert winner(("tower", 0.8), ("tower", 0.85)).match.confidence == 0.85
    assert winner(("big_ben", 1.0), ("elizabeth_tower", 1.0)).match.name == "big_ben"


def test_the_readers_language_neither_makes_nor_hides_a_rival():
    def confidence(*matches):
        return winner_of([Answer("city", "query", 498, match, ()) for match in matches], candidates=0).match.confidence

    same, other = (
        replace(TOWER, landmark="t2", confidence=0.6),
        replace(TOWER, landmark="t2", confidence=0.6, name="Toren"),
    )
    translated = replace(TOWER, name="Toren", default_name="Tower")
    assert confidence(translated, same) == confidence(TOWER, same) == 0.9
    assert confidence(translated, other) == confidence(TOWER, other) < 0.9
