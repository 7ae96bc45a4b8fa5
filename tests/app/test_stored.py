"""What an earlier app has stored. `stored/1` was written by the app before it had packs; its pictures are shrunk."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

from sightmark_client import Pairing
from sightmark_client.app.main import move_home
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.files import read_checked

STORED = Path(__file__).with_name("stored") / "1"


def test_an_earlier_history_opens_whole_also_in_androids_new_folder(launch, relay, town, tmp_path):
    earlier = shutil.copytree(STORED, tmp_path / "files")
    assert move_home(earlier, tmp_path / "app") == move_home(earlier, tmp_path / "app") == tmp_path / "app"
    relay.go_offline()
    preferences = Preferences.load(tmp_path / "app" / "preferences")
    assert (preferences.city, preferences.pairing.host.split(":")[0]) == (town.city, "127.0.0.1")
    preferences.pairing = Pairing(relay.url)
    preferences.save()

    for sighting in Journal(tmp_path / "app" / "sightings").sightings:
        record = json.loads(read_checked(STORED / "sightings" / sighting.id / "sighting"))
        assert record.items() <= json.loads(json.dumps(asdict(sighting))).items()

    app = launch()
    app.tap("History")
    confirmed, corrected, wrong = town.landmarks[:3]
    chosen = next(each for each in town.landmarks if each.id == app.guide.journal.sightings[3].verdict.landmark)
    headlines = ["Saved for later", f"Not {wrong.name}", "Not one we know", chosen.name, confirmed.name]
    app.until(lambda: app.tiles == headlines and app.pictures())
    app.tap(chosen.name, which=0)
    app.see(f"Instead of {corrected.name}")
    assert app.shows(chosen.description)
    app.pictures()

    relay.go_online()
    app.pause_and_resume()
    app.see(f"In your history: {town.landmarks[3].name}")
