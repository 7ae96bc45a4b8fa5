// One city: its heading and tabs, its landmarks and its photos.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { cityAddress, landmarkAddress, refresh } from "../address.js";
import { call, get } from "../api.js";
import { ask, field } from "../dialogs.js";
import { changed, nameField } from "../fields.js";
import { count, position, said } from "../format.js";
import { filtered, listing } from "../listing.js";
import { isOperator } from "../session.js";
import { noPicture, thumbnail } from "../thumbnails.js";
import { action, nextSteps } from "../widgets.js";
import { centreField, citySummary, importAdvice, mayNameCity } from "./cities.js";
import { addLandmark } from "./landmark.js";
import { gallery, uploadZone } from "./photos.js";
import { askToDelete } from "./questions.js";
import { languageField, textIn } from "./translations.js";

const TABS = {
  Landmarks: "",
  Photos: "/photos",
  Background: "/background",
  Misses: "/misses",
  Offers: "/offers",
  Queries: "/queries",
  Poster: "/poster",
};

async function editCity(address) {
  const city = await get(address);
  ask({
    title: "Edit city",
    fields: [
      nameField(city),
      centreField(city.centre),
      languageField("Language of the default text", { value: city.language }),
    ],
    verb: "Save",
    async submit(values) {
      const json = changed(values, { ...city, centre: position(city.centre) });
      if (json.centre === "") json.centre = null;
      if (!(await mayNameCity(json.name, city.id))) return false;
      const { warnings } = await call("PATCH", address, { json });
      if (warnings.length) toast(`Saved, but ${warnings.join(" ")}`, 15);
      refresh();
    },
  });
}

const deleteCity = (address) =>
  askToDelete(address, (city) => ({
    loss: (now) => `Its ${count(now.landmarks, "landmark")}, ${count(now.photos, "photo")} and query log go for good.`,
    fields: [field(said`Type “${city.name}” to confirm`, { name: "confirm", required: true, dir: "auto" })],
    verb: "Delete city",
    async submit({ confirm }) {
      await call("DELETE", address, { query: { confirm } });
      toast(said`${city.name} is deleted.`);
      location.replace("#/cities");
    },
  }));

/** A page of the city: the heading, the tabs with `tab` marked, and what `body(city)` makes. */
export async function cityPage(id, tab, body) {
  const address = path`/v1/cities/${id}`;
  const city = await get(address);
  const extent = city.centre
    ? `${Math.round(city.radius_km)} km around ${position(city.centre)}`
    : "no centre yet, so GPS cannot find it";
  const actions = h(
    "div.actions",
    {},
    action("button", "Edit city", () => editCity(address)),
    action("button.danger", "Delete city", () => deleteCity(address)),
  );
  const title = h("div", {}, h("h1", {}, said`${city.name}`), h("p.muted", {}, `${citySummary(city)} · ${extent}`));
  const tabs = Object.entries(TABS).map(([name, ending]) =>
    h("a", { href: cityAddress(city.id) + ending, "aria-current": name === tab && "page" }, name),
  );
  const head = [
    h("div.row", {}, title, isOperator() && actions),
    isOperator() && h("nav", { "aria-label": "City" }, tabs),
  ];
  return { title: city.name, content: [head, await body(city)] };
}

const landmarkCard = (city, landmark) =>
  h(
    "li",
    {},
    h(
      "a.card.pictured",
      { href: landmarkAddress(city.id, landmark.id) },
      landmark.cover ? thumbnail(city.id, landmark.cover) : noPicture(landmark.photos ? undefined : "No photos yet"),
      h(
        "div",
        {},
        h("h2", textIn(landmark.name_language), landmark.name),
        h("small", {}, count(landmark.photos, "photo")),
      ),
    ),
  );

const noLandmarks = (city) =>
  nextSteps(
    "No landmarks yet",
    "Add a landmark, and upload photos of it. One is enough to start, and views from where visitors stand make it better.",
    importAdvice(city.id),
    "Then try a photo of your own, and print the poster that leads visitors here.",
  );

export const landmarksView = (id) =>
  cityPage(id, "Landmarks", async (city) => {
    const add = h("button.filled", { onclick: () => addLandmark(city) }, "Add a landmark");
    if (!city.landmarks) return [h("div.actions", {}, add), noLandmarks(city)];
    const [box, results] = await filtered("Find a landmark", (q) =>
      listing({
        from: path`/v1/cities/${id}/landmarks`,
        query: { q },
        key: "landmarks",
        list: h("ul.tiles"),
        render: (landmark) => landmarkCard(city, landmark),
        empty: "No landmark has that name.",
        endless: true,
      }),
    );
    return [h("div.row", {}, box, isOperator() && add), results];
  });

export const photosView = (id) =>
  cityPage(id, "Photos", (city) => gallery(city, { empty: "No photos yet. Open a landmark to upload some." }));

export const backgroundView = (id) =>
  cityPage(id, "Background", async (city) => [
    h(
      "p.muted",
      {},
      "Photos of anything else. They are never named or shown to visitors, and they show the server what a stranger looks like.",
    ),
    uploadZone(city, null),
    await gallery(city, { background: true, empty: "No photos yet." }),
  ]);
