"""The library in a plain script with no `__main__` guard, on enough files for a worker process to start."""

import shutil
from pathlib import Path

from sightmark_server import Sightmark
from sightmark_server.demo.town import draw_town

town = draw_town(Path("town"))
for number in range(30):
    shutil.copy(town.references / "old_fort/front.jpg", town.references / f"old_fort/{number}.jpg")

with Sightmark("data") as guide:
    guide.import_folder(town.references, city="Oxford", workers=1)
    name = guide.search(town.views["old_fort"], city="Oxford").match.name

assert name == "Old Fort", name
print(f"== the library named {name}")
