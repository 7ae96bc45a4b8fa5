import pytest

from sightmark.errors import NotFoundError
from sightmark.geo import Position
from sightmark_client import UnexpectedReplyError, UnreachableError
from tests.client.relay import Reply


def test_a_position_is_rounded_before_it_is_sent(relay, connect, town):
    exact = Position(town.centre.lat + 0.001234, town.centre.lon + 0.002345)
    assert connect(relay.url).arrive(at=exact).city == town.city
    (located,) = relay.asked_for("lat=")
    assert f"lat={exact.rounded().lat}&lon={exact.rounded().lon}&" in located.path


def test_nowhere_and_no_such_city_are_not_found(server, connect, town):
    with pytest.raises(NotFoundError, match="no city around"):
        connect(server.url).arrive(at=Position(town.centre.lat + 5, town.centre.lon))
    for city in ("Atlantis", "..", "a/b?c#d%"):
        with pytest.raises(NotFoundError):
            connect(server.url).arrive(city)


def test_a_later_run_only_revalidates(relay, connect, town):
    first = connect(relay.url).arrive(town.city)
    relay.requests.clear()
    again = connect(relay.url).arrive(town.city)
    (request,) = relay.requests
    assert request.headers["if-none-match"] == f'"{first.word_list.id}"'
    assert (again.word_list.id, again.details, again.online) == (first.word_list.id, first.details, True)


def test_offline_it_signs_from_the_cache(relay, connect, town, view):
    online = connect(relay.url)
    expected = online.sign(view[1], online.arrive(town.city))
    relay.go_offline()
    client = connect(relay.url, retries=0)
    for arrival in (client.arrive(town.city), client.arrive(at=town.centre)):
        assert not arrival.online
        assert client.sign(view[1], arrival) == expected
    with pytest.raises(UnreachableError):
        client.search(view[1], arrival)
    with pytest.raises(UnreachableError):
        client.arrive(at=Position(town.centre.lat + 5, town.centre.lon))


def test_each_server_has_its_own_cache(server, relay, connect, town):
    connect(relay.url).arrive(town.city)
    assert [city.id for city in connect(relay.url).saved_cities()] == [town.city]
    assert connect(server.url).saved_cities() == []


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data.replace(b"Demo", b"Memo")]
)
def test_a_damaged_cache_heals(server, connect, town, tmp_path, damage):
    connect(server.url).arrive(town.city)
    (path,) = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert connect(server.url).arrive_offline(town.city) is None
    assert connect(server.url).arrive(town.city).city == town.city
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_no_answer(server, connect, town, view, tmp_path, caplog):
    (tmp_path / "file").touch()
    client = connect(server.url, cache=tmp_path / "file")
    assert client.search(view[1], client.arrive(town.city)).match.landmark == view[0]
    assert "cannot write to the cache" in caplog.text
    with pytest.raises(NotFoundError):
        client.arrive("Atlantis")


def test_a_sign_in_page_is_not_taken_for_the_server(relay, connect, town):
    client = connect(relay.url)
    known = client.arrive(town.city)
    relay.meddle = lambda request, reply: Reply(200, {}, b"<html>Welcome to our hotel</html>")
    with pytest.raises(UnexpectedReplyError, match="sign in"):
        client.cities()
    arrival = client.arrive(town.city)
    assert (arrival.online, arrival.word_list.id) == (False, known.word_list.id)


def test_a_newer_list_is_fetched_after_the_answer_that_names_it(relay, connect, town, view, lists_stay_fresh):
    client = connect(relay.url)
    arrival = client.arrive(town.city)
    relay.once("/search", lambda reply: Reply(200, reply.headers | {"sightmark-list": "newer"}, reply.body))
    assert client.search(view[1], arrival).match.landmark == view[0]
    relay.requests.clear()
    client.search(view[1], arrival)
    assert [request.method for request in relay.requests] == ["GET", "POST"]
