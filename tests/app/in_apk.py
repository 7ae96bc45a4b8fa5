"""Started by test_apk.py in the phone's environment: runs the APK's main, and asks about a photo three times."""

import json
import runpy
import sys
import threading
import time
from pathlib import Path

apk, server, photo = sys.argv[1:]


def wait(condition):
    while not (found := condition()):
        time.sleep(0.02)
    return found


def use_the_app():
    """On its own thread, as Android's callbacks are."""
    app = wait(lambda: getattr(sys.modules.get("kivy.app"), "App", None) and sys.modules["kivy.app"].App._running_app)
    wait(lambda: app.root)

    import cv2
    from kivy.clock import mainthread

    from sightmark_client.app.devices.folders import shot_of

    guide = app.guide

    def ask(count):
        guide.photo_chosen(shot_of(Path(photo)))
        wait(lambda: len([sighting for sighting in guide.journal.sightings if sighting.landmarks]) == count)

    def finish():
        answers = [sighting.match.landmark for sighting in guide.journal.sightings]
        screen = [getattr(widget, "text", "") for widget in app.root.walk()]
        print(json.dumps({"opencv": cv2.__version__, "answers": answers, "screen": screen}))
        app.stop()

    mainthread(guide.setup.connect)(server)
    wait(lambda: guide.visit and guide.visit.model.offer)
    ask(1)
    mainthread(guide.visit.model.accept)()
    wait(lambda: guide.visit.model.in_use)
    ask(2)
    mainthread(guide.visit.packs.accept)(wait(lambda: next(iter(guide.visit.packs.offers.values()), None)))
    wait(lambda: guide.visit.pack)
    ask(3)
    mainthread(finish)()


threading.Thread(target=use_the_app, daemon=True).start()
runpy.run_path(str(Path(apk, "main.pyc")), run_name="__main__")
