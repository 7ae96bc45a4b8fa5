// All cities, and making a new one.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { call } from "../api.js";
import { ask, field } from "../dialogs.js";
import { count } from "../format.js";
import { filtered, listing, positionField } from "../widgets.js";

export const citySummary = (city) => `${count(city.landmarks, "landmark")} · ${count(city.photos, "photo")}`;

export const centreField = (centre) =>
  positionField("Centre", "centre", centre, "Latitude, longitude. If empty, it follows from the landmarks.");

const card = (city) =>
  h(
    "li",
    {},
    h("a.card", { href: path`#/cities/${city.id}` }, h("h2", {}, city.name), h("small", {}, citySummary(city))),
  );

function addCity() {
  ask({
    title: "Add a city",
    fields: [field("Name", { name: "id", required: true }), centreField(null)],
    verb: "Add city",
    async submit({ id, centre }) {
      const city = await call("POST", "/v1/cities", { json: { id, centre: centre || null } });
      location.hash = path`#/cities/${city.id}`;
    },
  });
}

export async function citiesView() {
  const cities = await filtered("Find a city", (q) =>
    listing({
      from: "/v1/cities",
      query: { q },
      key: "cities",
      list: h("ul.tiles.wide"),
      render: card,
      empty: q ? "No city has that name." : "No cities yet. Add one here, or import a folder with “sightmark import”.",
    }),
  );
  const head = h("div.row", {}, h("h1", {}, "Cities"), h("button.filled", { onclick: addCity }, "Add a city"));
  return { title: "Cities", content: [head, cities] };
}
