// One city: its heading and tabs, its landmarks and its background photos.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { call, get } from "../api.js";
import { ask, field } from "../dialogs.js";
import { count, position } from "../format.js";
import { changed, filtered, listing, noPicture, refresh, thumbnail } from "../widgets.js";
import { centreField, citySummary } from "./cities.js";
import { addLandmark } from "./landmark.js";
import { gallery } from "./photos.js";
import { languageField, textIn } from "./translations.js";

const TABS = { Landmarks: "", Background: "/background", Queries: "/queries", Poster: "/poster" };

function editCity(city) {
  ask({
    title: "Edit city",
    fields: [
      field("Name", { name: "name", value: city.name, required: true }),
      centreField(city.centre),
      languageField("Language of the default text", { value: city.language }),
    ],
    verb: "Save",
    async submit(values) {
      const json = changed(values, { ...city, centre: position(city.centre) });
      if (json.centre === "") json.centre = null;
      const { warnings } = await call("PATCH", path`/v1/cities/${city.id}`, { json });
      if (warnings.length) toast(`Saved, but ${warnings.join(" ")}`);
      refresh();
    },
  });
}

function deleteCity(city) {
  ask({
    title: `Delete ${city.name}?`,
    text: `Its ${count(city.landmarks, "landmark")}, ${count(city.photos, "photo")} and query log go for good.`,
    fields: [field(`Type “${city.id}” to confirm`, { name: "confirm", required: true })],
    verb: "Delete city",
    danger: true,
    async submit({ confirm }) {
      await call("DELETE", path`/v1/cities/${city.id}`, { query: { confirm } });
      toast(`${city.name} is deleted.`);
      location.hash = "#/cities";
    },
  });
}

/** A page of the city: the heading, the tabs with `tab` marked, and what `body(city)` makes. */
export async function cityPage(id, tab, body) {
  const city = await get(path`/v1/cities/${id}`);
  const extent = city.centre
    ? `${Math.round(city.radius_km)} km around ${position(city.centre)}`
    : "no centre yet, so GPS cannot find it";
  const head = h(
    "div.row",
    {},
    h("div", {}, h("h1", {}, city.name), h("p.muted", {}, `${citySummary(city)} · ${extent}`)),
    h(
      "div.actions",
      {},
      h("button", { onclick: () => editCity(city) }, "Edit city"),
      h("button.danger", { onclick: () => deleteCity(city) }, "Delete city"),
    ),
  );
  const tabs = Object.entries(TABS).map(([name, ending]) =>
    h("a", { href: path`#/cities/${id}` + ending, "aria-current": name === tab && "page" }, name),
  );
  return { title: city.name, content: [head, h("nav", { "aria-label": "City" }, tabs), await body(city)] };
}

const landmarkCard = (city, landmark) =>
  h(
    "li",
    {},
    h(
      "a.card.pictured",
      { href: path`#/cities/${city.id}/landmarks/${landmark.id}` },
      landmark.cover ? thumbnail(city.id, landmark.cover) : noPicture(landmark.photos ? undefined : "No photos yet"),
      h(
        "div",
        {},
        h("h3", textIn(landmark.name_language), landmark.name),
        h("small", {}, count(landmark.photos, "photo")),
      ),
    ),
  );

export const landmarksView = (id) =>
  cityPage(id, "Landmarks", async (city) => {
    const [box, results] = await filtered("Find a landmark", (q) =>
      listing({
        from: path`/v1/cities/${id}/landmarks`,
        query: { q },
        key: "landmarks",
        list: h("ul.tiles"),
        render: (landmark) => landmarkCard(city, landmark),
        empty: q ? "No landmark has that name." : "No landmarks yet. Add one, then upload photos of it.",
      }),
    );
    const add = h("button.filled", { onclick: () => addLandmark(city) }, "Add a landmark");
    return [h("div.row", {}, box, add), results];
  });

export const backgroundView = (id) =>
  cityPage(id, "Background", async (city) => [
    h(
      "p.muted",
      {},
      "Photos of anything else. They are never named or shown to visitors, and they show the server what a stranger looks like.",
    ),
    await gallery(city, null),
  ]);
