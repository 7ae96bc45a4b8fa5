import errno
from dataclasses import replace


def test_a_photo_waits_through_a_restart_and_is_searched_where_it_was_taken(app, launch, relay, abroad, town, building):
    relay.go_offline()
    app.guide.moved(abroad[1])  # A city that the app has never seen.
    app.photograph(town.views[building.id])
    app.see("Saved for later")

    app = launch()
    app.guide.moved(town.centre)
    app.see("1 photo waiting")
    app.tap("History")
    app.tap("Clear history")
    app.tap("Clear")
    assert len(app.guide.journal.waiting) == 1, "clearing the history keeps the queue"
    app.see("Saved for later")
    app.press_back()

    relay.go_online()
    app.pause_and_resume()
    app.see("In your history")
    (sighting,) = app.guide.journal.sightings
    assert (sighting.answered_in, sighting.position, sighting.match.landmark) == (*abroad, building.id)
    assert not app.shows("waiting")

    app = launch()
    app.tap("1 new answer")
    app.until(lambda: "New" in app.texts)
    app.tap(building.name)
    app.press_back()
    app.see(building.name)
    assert "New" not in app.texts
    app.press_back()
    assert not app.shows("new answer")


def test_the_queue_retries_by_itself_and_counts_every_byte(launch, relay, town, building, monkeypatch):
    monkeypatch.setattr("sightmark_client.app.state.asking.RETRY_SECONDS", (0.1, 0.1))
    app = launch(relay.url)
    app.see("Choose a city")
    app.guide.moved(town.centre)
    relay.once("/search", lambda reply: replace(reply, cut_at=0))
    app.photograph(town.views[building.id])
    app.see(building.description)
    assert len(relay.bodies) == 2
    assert not app.latest.is_new, "the user saw it arrive"
    assert app.shows(f"{sum(map(len, relay.bodies)):,} bytes sent")


def test_history_reads_offline_holds_a_verdict_and_is_cleared(app, launch, relay, town, building, tmp_path):
    app.photograph(town.views[building.id])
    app.see(building.description)
    app.pictures()
    relay.go_offline()

    app = launch()
    app.tap("History")
    app.tap(building.name)
    assert app.shows(building.description)
    app.pictures()
    app.tap("Right")
    relay.go_online()
    app = launch()
    app.until(lambda: app.guide.journal.sightings[0].verdict.sent)
    assert len(relay.asked_for("/feedback")) == 1

    app.tap("History")
    app.tap("Clear history")
    app.press_back()
    assert app.shows(building.name), "going back is a no"
    app.tap("Clear history")
    app.tap("Clear")
    app.see("Nothing here yet")
    app.until(lambda: not list((tmp_path / "app" / "sightings").iterdir()), "the photos to be deleted")
    app.press_back()
    assert not app.device.left
    app.press_back()
    assert app.device.left


def test_damaged_files_cost_no_photo(app, launch, relay, town, building, tmp_path):
    app.photograph(town.views[building.id])
    app.see(building.description)
    app.close()
    for path in (tmp_path / "app").rglob("*"):
        if path.is_file() and path.suffix != ".jpg":
            path.write_bytes(path.read_bytes()[:40])

    app = launch(relay.url)
    app.tap("History")
    app.tap("Which city?")
    app.tap("Choose a city")
    app.tap(town.city)
    app.see(building.description)


def test_a_full_disk_is_a_message(app, town, building, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    app.photograph(town.views[building.id])
    app.see("No space left on device")
    app.tap("Settings")
    app.tap("Data saver")
    app.until(lambda: app.guide.navigation.notice.startswith("A file could not"))
