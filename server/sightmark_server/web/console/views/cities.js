// All cities, and making a new one.

import { h } from "../../common/dom.js";
import { cityAddress } from "../address.js";
import { call } from "../api.js";
import { ask } from "../dialogs.js";
import { nameField, positionField } from "../fields.js";
import { count } from "../format.js";
import { filtered, listing } from "../listing.js";
import { isOperator, signIn } from "../session.js";
import { nextSteps } from "../widgets.js";
import { mayTakeName } from "./questions.js";

export const citySummary = (city) => `${count(city.landmarks, "landmark")} · ${count(city.photos, "photo")}`;

export const centreField = (centre) =>
  positionField("Centre", "centre", centre, "Latitude, longitude. If empty, it follows from the landmarks.");

export const mayNameCity = (name, own) =>
  mayTakeName(name, { kind: "city", from: "/v1/cities", key: "cities", own, addressOf: cityAddress });

/** How to import a folder into the city with this id. */
export function importAdvice(id) {
  const word = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  const command = (words) => h("code", { dir: "ltr" }, `sightmark ${words}`);
  return [
    ["Or, if you have a folder of photos for each landmark, run ", command(`import FOLDER --city ${word}`)],
    [" on the server. ", command("sort HEAP --output FOLDER"), " makes such folders from a camera roll."],
  ].flat();
}

const card = (city) =>
  h(
    "li",
    {},
    h("a.card", { href: cityAddress(city.id) }, h("h2", { dir: "auto" }, city.name), h("small", {}, citySummary(city))),
  );

async function addCity() {
  if (!(isOperator() || (await signIn()))) return;
  ask({
    title: "Add a city",
    fields: [nameField({}), centreField(null)],
    verb: "Add city",
    async submit({ name, centre }) {
      if (!(await mayNameCity(name))) return false;
      const city = await call("POST", "/v1/cities", { json: { name, centre: centre || null } });
      location.hash = cityAddress(city.id);
    },
  });
}

export const addCityButton = () => h("button.filled", { onclick: addCity }, "Add a city");

export const noCities = () =>
  nextSteps(
    "There is no city yet",
    "Add one here, then its landmarks and their photos. A city is any set of landmarks that is searched together, such as a campus.",
    importAdvice("NAME"),
  );

export async function citiesView() {
  const [box, results] = await filtered("Find a city", (q) =>
    listing({
      from: "/v1/cities",
      query: { q },
      key: "cities",
      list: h("ul.tiles.wide"),
      render: card,
      empty: "No city has that name.",
      endless: true,
    }),
  );
  const isEmpty = !box.value && !results.querySelector("li");
  const head = h("div.row", {}, h("h1", {}, "Cities"), addCityButton());
  return { title: "Cities", content: [head, isEmpty ? noCities() : [box, results]] };
}
