"""The log, feedback, and boosting from them."""

import time

import pytest

from sightmark.errors import ConflictError, NotFoundError
from sightmark.photos import read_photo
from sightmark_server.records import Statistics
from sightmark_server.service import Service
from sightmark_server.store.catalogue.tables import feedback, queries
from tests.store.workshop import CITY, eventually, named, rows_in, signature


def ask(service, path):
    return service.searches.by_signature(CITY, signature(path)).query


def test_feedback_is_taken_once_even_by_a_server_that_has_not_seen_the_query(service, settings, town, views):
    landmark, view = views[0]
    right, wrong = ask(service, view), ask(service, town.unknown)
    with Service(settings) as other:
        assert rows_in(other, queries) == 0
        other.log.feedback(CITY, right, right=True)
        other.log.feedback(CITY, wrong, right=False, landmark=landmark)
    with pytest.raises(ConflictError):
        service.log.feedback(CITY, right, right=False)
    assert service.log.statistics(CITY) == Statistics(queries=2, named=1, right=1, wrong=1)
    first = service.log.page(CITY, limit=1)
    second = service.log.page(CITY, limit=1, after=first.next)
    logged = [(query.id, query.landmark, query.right, query.true_landmark) for query in first.items + second.items]
    assert logged == [(wrong, None, False, landmark), (right, landmark, True, None)]
    assert second.next is None


def test_a_wrong_answer_takes_its_true_landmark_later_and_once(service, views):
    (first, view), (second, _) = views[:2]
    right, wrong = ask(service, view), ask(service, view)
    service.log.feedback(CITY, right, right=True)
    service.log.feedback(CITY, wrong, right=False)
    for query, verdict, landmark in ((right, False, second), (wrong, True, second), (wrong, False, None)):
        with pytest.raises(ConflictError):
            service.log.feedback(CITY, query, right=verdict, landmark=landmark)
    service.log.feedback(CITY, wrong, right=False, landmark=second)
    with pytest.raises(ConflictError):
        service.log.feedback(CITY, wrong, right=False, landmark=first)
    logged = {query.id: (query.right, query.true_landmark) for query in service.log.page(CITY).items}
    assert logged == {right: (True, None), wrong: (False, second)}


@pytest.mark.parametrize("first_to_write", [0, 1])
@pytest.mark.parametrize("first_city", [CITY, "other"])
def test_tries_on_several_servers_share_one_row(service, settings, town, views, first_city, first_to_write):
    service.cities.add("other")
    (landmark, view), stranger = views[0], signature(town.unknown)
    with Service(settings) as second:
        first = service.searches.by_signature(first_city, stranger).query
        query = second.searches.by_signature(CITY, signature(view), follows=first).query
        service.searches.by_signature(CITY, stranger, follows=first)
        service.log.feedback(CITY, query, right=True)
        (service, second)[first_to_write].log.flush()
    [row] = service.log.page(CITY).items
    assert (row.id, row.landmark, row.right, row.bytes) == (query, landmark, True, len(signature(view)))
    assert rows_in(service, queries) == 1


def test_only_ids_that_were_given_out_take_feedback(service, views):
    service.cities.add("other")
    query = ask(service, views[0][1])
    altered = query[:9] + "AB"[query[9] == "A"] + query[10:]
    for city, offered in [("other", query), (CITY, altered), (CITY, ""), (CITY, "é" * 24)]:
        with pytest.raises(NotFoundError):
            service.log.feedback(city, offered, right=True)
    with pytest.raises(NotFoundError):
        service.log.feedback(CITY, query, right=False, landmark="no such landmark")
    assert rows_in(service, feedback) == 0


def test_the_log_is_limited_in_number_and_age(service, settings, views, monkeypatch):
    with Service(settings.model_copy(update={"log_queries": 2})) as limited:
        ids = [ask(limited, view) for _, view in views]
        limited.log.feedback(CITY, ids[-1], right=True)
        limited.log.flush()
        limited.log.prune()
        assert [query.id for query in limited.log.page(CITY).items] == ids[:-3:-1]

        later = time.time() + settings.log_days * 86_400 + 9
        monkeypatch.setattr(time, "time", lambda: later)
        with pytest.raises(NotFoundError):
            limited.log.feedback(CITY, ids[-2], right=True)
        limited.log.prune()
        assert rows_in(limited, queries) == rows_in(limited, feedback) == 0


def test_the_log_can_be_switched_off(service, settings, views):
    with Service(settings.model_copy(update={"log_days": 0})) as silent:
        ask(silent, views[0][1])
    assert rows_in(service, queries) == 0


def test_a_server_writes_its_log_by_itself_and_past_a_deleted_city(service, settings, views):
    service.cities.add("brief")
    with Service(settings, background=True) as server:
        named(server, views[0][1], "brief")
        server.cities.delete("brief")
        ask(server, views[0][1])
        eventually(lambda: rows_in(service, queries) == 1)


def test_boosting_learns_from_the_operator_and_from_the_log(service, town, views):
    (first, view), (second, other_view) = views[:2]
    service.log.feedback(CITY, ask(service, view), right=True)
    service.log.feedback(CITY, ask(service, view), right=False)  # teaches nothing
    service.log.feedback(CITY, ask(service, other_view), right=False, landmark=second)
    ask(service, town.unknown)
    report = service.boost(CITY, [(first, read_photo(view.read_bytes()))])
    assert (report.examples, report.logged) == (1, 2)
    assert report.list_id == service.cities.word_list(CITY).id
    with pytest.raises(NotFoundError, match="typo"):
        service.boost(CITY, [("typo", read_photo(view.read_bytes()))])
