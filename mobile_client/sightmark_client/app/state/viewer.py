"""The sighting on screen, and what the user does with it: judging its answer, asking again, deleting it."""

from dataclasses import dataclass, field
from typing import Any

from sightmark.answer import Region
from sightmark_client import City, Landmark
from sightmark_client.app.state.asking import Asking, Stage
from sightmark_client.app.state.city_list import CityList
from sightmark_client.app.state.cropping import WHOLE
from sightmark_client.app.state.follow_up import FollowUp
from sightmark_client.app.state.intake import Intake
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.landmarks import Entry
from sightmark_client.app.state.navigation import Navigation, Page, Question
from sightmark_client.app.state.sighting import Sighting, Status, Verdict
from sightmark_client.app.state.whereabouts import Whereabouts
from sightmark_client.app.words import say


@dataclass(eq=False)
class Viewer:
    _journal: Journal
    _navigation: Navigation
    _whereabouts: Whereabouts
    _cities: CityList
    _intake: Intake
    _asking: Asking
    _follow_up: FollowUp
    _before: dict[str, Sighting] = field(default_factory=dict)  # Those that are being asked again, as they were.

    @property
    def id(self) -> str:
        """Of the sighting that is open, also under other pages."""
        return self._navigation.subject_of(Page.SIGHTING) or ""

    @property
    def sighting(self) -> Sighting | None:
        return self._journal.get(self.id)

    @property
    def stage(self) -> Stage | None:
        """None when there is no progress to show."""
        return Stage.OPENING if self.id in self._intake.opening else self._asking.stage_of(self.id)

    def tick(self) -> None:
        """A name is not given up for a search that could not be made."""
        for sighting_id in self._before.keys() - self._asking.stages.keys():
            before, now = self._before.pop(sighting_id), self._journal.get(sighting_id)
            if now and before.landmark and now.status is not Status.ANSWERED:
                self._journal.put(before)
                self._navigation.tell(now.problem)
            else:
                self._follow_up.send_verdict(before)

    def open(self, sighting: Sighting) -> None:
        self._navigation.open(Page.SIGHTING, sighting.id)
        self._journal.update(sighting.id, is_new=False)
        self._describe()

    def look_at(self, landmark: Landmark) -> None:
        """Open the page of the sighting's landmark, or of one that it might be."""
        if sighting := self.sighting:
            self._follow_up.describe(sighting, landmark.id)
            self._navigation.open(Page.LANDMARK, Entry(sighting.answered_in, landmark, sighting.id))

    def confirm(self) -> None:
        # The landmark is named too: the server logged its own answer, before the exact position had a say.
        if (sighting := self.sighting) and sighting.named:
            self._judge(Verdict(True, sighting.named.landmark))

    def reject(self) -> None:
        self._judge(Verdict(False))

    def choose(self, landmark: Landmark) -> None:
        """To call another landmark right is to call the answer wrong, and to say what it should have been."""
        if (sighting := self.sighting) is None:
            return
        if sighting.candidate(landmark.id) is None:
            self._follow_up.note(sighting, landmark)
        self._judge(Verdict(sighting.named is not None and sighting.named.landmark == landmark.id, landmark.id))
        self._navigation.back_to(Page.SIGHTING)

    def undo(self) -> None:
        """A photo that a pack was unsure of goes back into the queue."""
        if (sighting := self.sighting) and sighting.answer:
            final = sighting.named or sighting.answer.query
            self._journal.update(self.id, verdict=None, status=Status.ANSWERED if final else Status.WAITING)
            self._describe()

    def search(self) -> None:
        """Ask now, in the city that the sighting has. For a second opinion, the server goes before the pack."""
        self._ask(server_first=self._whereabouts.online)

    def crop(self, region: Region) -> None:
        self._navigation.back_to(Page.SIGHTING)
        self._ask(crop=None if region == WHOLE else region)

    def change_city(self) -> None:
        self._cities.open(self._search_in, for_photo=True)

    def cancel(self) -> None:
        """Stop the search. A photo that was asked about before gets its last answer back."""
        if before := self._before.pop(self.id, None):
            self._asking.cancel(self.id)
            self._journal.put(before)
        else:
            self.discard()

    def delete(self) -> None:
        self._navigation.question = Question(say("delete_title"), say("delete_text"), say("delete"), self.discard)

    def discard(self) -> None:
        sighting_id = self.id
        if sighting := self.sighting:
            self._follow_up.send_verdict(sighting)
        self._intake.opening.discard(sighting_id)
        self._asking.cancel(sighting_id)
        self._navigation.forget(sighting_id)
        if sighting_id:
            self._journal.remove(sighting_id)

    def _judge(self, verdict: Verdict) -> None:
        self._asking.cancel(self.id)
        self._before.pop(self.id, None)
        self._journal.update(self.id, verdict=verdict, status=Status.ANSWERED, problem="")
        self._describe()

    def _describe(self) -> None:
        if (sighting := self.sighting) and sighting.landmark:
            self._follow_up.describe(sighting, sighting.landmark.id)

    def _ask(self, *, server_first: bool = False, **changes: Any) -> None:
        if (sighting := self.sighting) is None:
            return
        self._asking.cancel(sighting.id)
        if sighting.answer:
            self._before.setdefault(sighting.id, sighting)
        fresh = {"status": Status.WAITING, "problem": "", "answer": None, "landmarks": (), "verdict": None}
        if sighting.answer and not self._whereabouts.uses_position:
            changes.setdefault("city", sighting.answered_in)
        self._journal.update(sighting.id, **fresh, **changes)
        self._asking.ask(sighting.id, self._whereabouts.arrival, server_first=server_first)

    def _search_in(self, city: City) -> None:
        self._ask(city=city.id, city_name=city.name)
        if self._whereabouts.city is None:
            self._whereabouts.choose(city)
