import pytest

from sightmark.geo import Position


@pytest.mark.parametrize("lon", [20, 179.995])
def test_covering_cities_come_in_order_of_their_nearest_landmark(empty, lon):
    def east(degrees):
        return Position(10, (lon + degrees + 180) % 360 - 180)

    for city, centre, landmark in [("centred", 0, -0.05), ("doorstep", 0.1, 0.01), ("unplaced", 0.03, None)]:
        empty.cities.add(city, centre=east(centre))
        empty.landmarks.add(city, "gate", position=landmark and east(landmark))
    empty.cities.add("empty", centre=east(0))
    assert [city.id for city in empty.cities.covering(east(0))] == ["doorstep", "unplaced", "centred", "empty"]
