"""A small city on a running server, which is much quicker to make than a server of a test's own."""

from urllib.parse import quote

from tests.store.workshop import taken_at


class Village:
    def __init__(self, operator, town, name, **fields):
        self.operator, self._town = operator, town
        self.id, self.path = name, f"/v1/cities/{quote(name, safe='')}"
        operator.post("/v1/cities", json={"id": name, **fields}).raise_for_status()

    def build(self, *buildings):
        """From two of each one's photos."""
        for building in buildings:
            texts = {"id": building.id, "name": building.name, "description": building.description}
            self.operator.post(f"{self.path}/landmarks", json=texts).raise_for_status()
            for path in sorted((self._town.references / building.id).iterdir())[:2]:
                where, photo = {"landmark": building.id}, taken_at(path, None)
                self.operator.post(f"{self.path}/photos", params=where, content=photo).raise_for_status()
        return self

    def get(self, path, **params):
        return self.operator.get(self.path + path, params=params).raise_for_status().json()

    def change(self, path, **fields):
        self.operator.patch(self.path + path, json=fields).raise_for_status()
