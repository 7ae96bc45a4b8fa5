"""Writes a small data folder in today's formats: `python -m tests.durability.keep_format VERSION`.

Run it with a new VERSION whenever a released format changes. The folders of earlier versions must go on answering.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from sightmark.photos import read_photo
from sightmark_server.demo.town import draw_town
from sightmark_server.learning.training import train_vocabulary
from sightmark_server.maintenance.backups.backup import backup
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.store.workshop import CITY, references

FORMATS = Path(__file__).with_name("formats")


def keep(target):
    with tempfile.TemporaryDirectory() as scratch, Service(Settings(data=Path(scratch, "data"))) as service:
        town = draw_town(Path(scratch, "town"))
        landmarks = [building.id for building in town.landmarks[:2]]
        # A vocabulary of the city's own is small, and shows that a city does not depend on the current default.
        service.cities.add(CITY)
        photos = [read_photo(path.read_bytes()) for path in references(town)]
        service.schemes.use_vocabulary(CITY, train_vocabulary(photos, words=1024))
        for landmark in landmarks:
            service.photos.add(CITY, landmark, (town.references / landmark / "front.jpg").read_bytes())
        service.cities.edit(CITY, language="en", takes_offers=True)
        cover = service.landmarks.get(CITY, landmarks[0]).cover
        service.landmarks.edit(CITY, landmarks[0], names={"ja": "時計塔"}, descriptions={"nl": "Hoog."}, cover=cover)
        service.boost(CITY)
        asked = {landmark: read_photo(town.views[landmark].read_bytes()) for landmark in landmarks}
        queries = {landmark: service.searches.sign(CITY, photo, 2048)[0] for landmark, photo in asked.items()}
        miss = service.searches.by_photo(CITY, read_photo(town.unknown.read_bytes()))
        service.offers.add(CITY, miss.query, town.unknown.read_bytes(), "Gewächshaus")
        service.log.flush()
        shutil.rmtree(target, ignore_errors=True)
        backup(service.settings, target)
    shutil.rmtree(target / "locks")
    for landmark, query in queries.items():
        (target / f"{landmark}.signature").write_bytes(query.signature)


if __name__ == "__main__":
    keep(FORMATS / str(int(sys.argv[1])))
