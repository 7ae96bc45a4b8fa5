from PIL import Image

from sightmark.geo import Position


def test_moving_changes_the_city(app, abroad, town):
    name, centre = abroad
    assert app.shows(town.city)
    app.guide.moved(centre)
    app.see(f"Welcome to {name}")
    app.see("Ready · 3 landmarks")
    app.guide.moved(Position(centre.lat + 5, centre.lon))
    app.see("No guide for this place")


def test_without_a_position_a_city_is_picked_or_fetched_ahead(launch, relay, abroad, town):
    name, centre = abroad
    app = launch(relay.url)
    app.tap("Change city")
    app.see(town.city)
    app.type("Search cities", "timisoara")
    app.until(lambda: not app.shows(town.city))
    app.tap(f"Take {name} offline")
    app.see("3 landmarks · ")
    assert app.guide.visit.client.packs() == []
    app.tap("Download")
    app.see("now works offline")
    app.type("Search cities", "")
    app.tap(town.city)
    app.see("Ready · 6 landmarks")

    relay.go_offline()
    app = launch()
    app.see("No connection")
    assert app.shows(town.city)
    app.guide.moved(centre)
    app.see(f"Welcome to {name}")
    app.see("Works offline · 3 landmarks")


def test_a_choice_stands_until_the_traveller_moves_on(app, relay, abroad, town, building):
    name, _ = abroad
    app.tap("Change city")
    app.tap(name)
    app.guide.moved(Position(town.centre.lat + 0.02, town.centre.lon))
    app.until(lambda: len(relay.asked_for("/cities?lat=")) == 2)
    app.see("Ready · 3 landmarks")
    app.photograph(town.views[building.id])
    app.see("sent instead of")
    assert app.latest.answered_in == name

    app.press_back()
    app.tap("Change city")
    app.tap("Where I am")
    app.see("Ready · 6 landmarks")


def test_a_new_landmark_a_newer_list_and_a_dropped_city_are_noticed(visit_village, village, town, building):
    app, operator = visit_village(), village.operator
    app.see(building.name)
    village.build(town.landmarks[1])
    app.pause_and_resume()
    app.see("Ready · 2 landmarks")
    app.see(town.landmarks[1].name)

    whereabouts = app.guide.visit.whereabouts
    first_list = whereabouts.arrival.word_list.id
    operator.post(f"{village.path}/boost").raise_for_status()
    app.pause_and_resume()
    app.until(lambda: whereabouts.arrival.word_list.id != first_list)

    operator.delete(village.path, params={"confirm": village.id}).raise_for_status()
    operator.post("/v1/cities", json={"id": village.id}).raise_for_status()
    app.pause_and_resume()
    app.see("Ready · 0 landmarks")
    app.see("Point at a landmark")

    operator.delete(village.path, params={"confirm": village.id}).raise_for_status()
    app.pause_and_resume()
    app.see("Choose a city")


def test_a_gallery_photo_is_searched_where_it_was_taken(app, abroad, town, building):
    app.guide.moved(abroad[1])
    app.see("Ready · 3 landmarks")
    app.photograph(town.views[building.id], "Gallery")
    app.see(building.description)
    assert app.latest.answered_in == town.city


def test_a_gallery_photo_without_a_position_shows_the_city_first(app, relay, abroad, town, building, tmp_path):
    Image.open(town.views[building.id]).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.png")
    app.photograph(tmp_path / "sideways.png", "Gallery")
    app.see("Will search here")
    assert app.shows(town.city)
    assert relay.bodies == []
    app.tap("Search")
    app.see(building.description)
    assert len(relay.bodies) > 1
    assert app.shows(f"{sum(map(len, relay.bodies)):,} bytes sent")

    app.photograph(tmp_path / "sideways.png", "Choose another")
    app.tap("Change city")
    app.tap(abroad[0])
    app.see("sent instead of")
    assert app.latest.answered_in == abroad[0]


def test_a_photo_is_searched_in_every_city_around_unless_one_was_chosen(launch, overlapping, homes, town):
    app = launch(overlapping.url)
    app.see("Choose a city")
    app.guide.moved(town.centre)
    app.see("Ready")
    assert app.shows("Near")
    for landmark, button in zip(list(homes)[2::2], ("Take a photo", "Gallery"), strict=True):
        app.photograph(town.views[landmark], button)
        app.see("sent instead of")
        sighting = app.guide.journal.sightings[0]
        assert (sighting.match.landmark, sighting.answered_in, sighting.city_name) == (landmark, *[homes[landmark]] * 2)
        app.press_back()

    app.tap("Change city")
    app.tap("Far")
    app.photograph(town.views[landmark])
    app.see("sent instead of")
    assert app.latest.answered_in == "Far"
