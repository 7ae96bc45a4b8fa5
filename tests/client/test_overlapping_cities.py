"""A position is searched in every city that covers it, through each door, and a photo is one query."""

import pytest

from sightmark.photos import open_photo
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.api import talking

pytestmark = pytest.mark.slow

CITIES = ("Near", "Far", "Apart")


@pytest.fixture
def upstream(overlapping):
    return overlapping


@pytest.fixture
def site(overlapping):
    return overlapping


@pytest.fixture
def logged(operator):
    """Gives the queries that the logs have gained since it was last called, as (city, id, landmark, feedback)."""
    seen = set()

    def gained():
        logs = {city: operator.get(f"/v1/cities/{city}/queries?limit=1000").json()["queries"] for city in CITIES}
        queries = [(city, each["id"], each["landmark"], each["right"]) for city in CITIES for each in logs[city]]
        news = [query for query in queries if query not in seen]
        seen.update(queries)
        return news

    gained()
    return gained


def test_a_photo_search_covers_them_all(operator, town, homes, logged):
    for landmark, view in town.views.items():
        answer = operator.post("/v1/search", content=view.read_bytes()).json()
        explained = operator.post("/v1/explain?lat=35&lon=-40", content=view.read_bytes()).json()
        assert (answer["city"], answer["match"]["landmark"]) == (homes[landmark], landmark)
        assert explained["answer"]["match"] == answer["match"]
        assert explained["reference"] and explained["matches"]
        assert logged() == [(homes[landmark], answer["query"], landmark, None)]


def test_the_client_covers_them_all_within_the_budget(relay, connect, town, homes, logged):
    client = connect(relay.url)
    arrival = client.arrive(at=town.centre)
    assert [city.id for city in arrival.around] == list(CITIES)
    for landmark, view in town.views.items():
        relay.requests.clear()
        answer = client.search(view, arrival)
        assert (answer.city, answer.match.landmark) == (homes[landmark], landmark)
        assert len(relay.bodies) == 2  # one for each vocabulary
        assert answer.bytes == sum(map(len, relay.bodies)) <= 512
        client.feedback(answer.city, answer.query, right=True)
        assert logged() == [(answer.city, answer.query, landmark, True)]


def test_an_arrival_from_the_cache_covers_cities_that_it_never_saw(relay, connect, town, homes):
    connect(relay.url).arrive("Near")
    relay.go_offline()
    client = connect(relay.url, retries=0)
    arrival = client.arrive(at=town.centre)
    assert not arrival.online
    relay.go_online()
    assert {landmark: client.search(view, arrival).city for landmark, view in town.views.items()} == homes


def test_the_command_covers_them_all_unless_a_city_is_named(overlapping, installation, town, homes):
    ask = "query", *town.views.values(), "--server", overlapping.url
    assert [(each["match"]["landmark"], each["city"]) for each in installation.json(*ask)] == list(homes.items())
    assert {each["city"] for each in installation.json(*ask, "--city", "Near")} == {"Near"}


def test_the_word_list_at_a_position_says_where_else_to_search(operator, connect, overlapping, town, homes):
    headers = operator.get("/v1/word-list?lat=35&lon=-40").headers
    assert (headers["sightmark-city"], headers["sightmark-also"]) == ("Near", "also=Far")
    client, landmark = connect(overlapping.url), list(homes)[2]
    signature = client.sign(town.views[landmark], client.arrive("Near"))
    response = operator.post("/v1/cities/Near/search?also=Far&also=Gone", content=signature)
    assert (response.json()["city"], response.json()["match"]["landmark"]) == ("Far", landmark)
    assert f'"{response.headers["sightmark-list"]}"' == headers["etag"]
    assert operator.post("/v1/cities/Near/search", content=signature).json()["city"] == "Near"
    talking.refusal(operator.post("/v1/cities/Near/search?" + "also=Far&" * 32, content=signature), 422, "bad_input")


@pytest.mark.parametrize(("budget", "enough"), [(512, False), (4096, False), (16384, True)])
def test_a_neighbour_may_change_its_vocabulary_or_go(overlapping_data, tmp_path, connect, town, homes, budget, enough):
    """Far's new vocabulary is poor. With too few bytes for it there may be no name, but never that of Near's twin."""
    installation, landmark = overlapping_data.copy(tmp_path / "own"), list(homes)[2]
    with installation.serving() as server, Service(Settings(data=installation.data)) as service:
        client = connect(server.url)
        arrival = client.arrive(at=town.centre)
        service.schemes.use_vocabulary("Far", service.cities.vocabulary("Apart"))
        with talking.connect(server, server.token) as operator:
            operator.patch("/v1/cities/Far", json={"name": "Far"})  # so that the server sees the change at once
            answers = [client.search(town.views[landmark], arrival, budget=budget)]
            operator.delete("/v1/cities/Near?confirm=Near").raise_for_status()
        answers.append(client.search(town.views[landmark], arrival, budget=budget))
    assert {each.match and each.match.landmark for each in answers} <= ({landmark} if enough else {landmark, None})


def test_a_look_alike_does_not_take_the_name_from_the_true_landmark_next_door(
    overlapping_data, tmp_path, connect, town
):
    installation, view = overlapping_data.copy(tmp_path / "own"), town.views["cafe_lumiere"]
    with Service(Settings(data=installation.data)) as service:
        service.schemes.use_vocabulary("Far", service.cities.vocabulary("Apart"))
    with installation.serving() as server, talking.connect(server) as http:
        client = connect(server.url)
        assert client.search(view, "Near", budget=128).match is None
        assert client.search(view, at=town.centre, budget=2 * 128).match.landmark == "cafe_lumiere"
        assert (
            http.post("/v1/search?bytes=128", content=view.read_bytes()).json()["match"]["landmark"] == "cafe_lumiere"
        )


def test_a_turned_photo_is_one_query_that_holds_the_named_try(relay, connect, town, homes, logged):
    client = connect(relay.url)
    for landmark in list(homes)[::2]:
        photo = open_photo(town.views[landmark]).turned(1)
        answer = client.search(photo, client.arrive(at=town.centre), budget=4096, rotate=True)
        client.feedback(answer.city, answer.query, right=True)
        assert logged() == [(homes[landmark], answer.query, landmark, True)]
    assert len(relay.bodies) > 3 * 2  # more than the upright tries
