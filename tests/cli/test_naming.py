"""After a renaming, the commands take the new name and print it."""

import re

IN_TOWN = "--city", "New Town"


def test_a_renamed_landmark_is_known_by_its_name(in_town, town):
    assert "Changed New Town (Demoville)." in in_town("city", "edit", town.city, "--name", "New Town").out
    assert (
        "Changed Belfry (clock_tower)." in in_town("landmark", "edit", "Clock Tower", *IN_TOWN, "--name", "Belfry").out
    )
    photo, *_ = in_town("photo", "list", *IN_TOWN, "--landmark", "old fort", "--json").json
    assert "to Belfry." in in_town("photo", "edit", photo["id"], *IN_TOWN, "--landmark", "belfry").out
    in_town("photo", "add", town.views["clock_tower"], town.unknown, *IN_TOWN, "--landmark", "Belfry")
    assert in_town("photo", "list", *IN_TOWN).out.count("Belfry") == 6
    assert len(in_town("landmark", "list", *IN_TOWN, "--json").json) == 6
    assert "'clock_tower'" in in_town("landmark", "delete", "Belfry", *IN_TOWN, status=1).err


def test_a_name_that_is_in_use_is_warned_of(in_town, town):
    assert in_town("landmark", "add", "gate", "--city", town.city).err == ""
    assert "Old Fort (old_fort) has that name" in in_town("landmark", "add", "Old Fort", "--city", town.city).err
    assert "Gate (gate) has" in in_town("landmark", "edit", "town_hall", "--city", town.city, "--name", "gate").err
    assert "Demoville has that name" in in_town("city", "add", "twin", "--name", town.city).err


def test_an_answer_is_printed_with_the_new_names_also_offline(in_town, own_town, town):
    in_town("city", "edit", town.city, "--name", "New Town")
    in_town("landmark", "edit", "clock_tower", *IN_TOWN, "--name", "Belfry")
    with own_town.serving() as server:
        asking = "query", town.views["clock_tower"], *IN_TOWN, "--server", server.url, "--top", 1
        online = in_town(*asking).out
        in_town("download", *IN_TOWN, "--server", server.url)
    for printed in (online, in_town(*asking, "--offline").out):
        assert re.fullmatch(r".*: Belfry \(\d+% sure\) in New Town, .*\n.* photo \d+  Belfry\n", printed)
