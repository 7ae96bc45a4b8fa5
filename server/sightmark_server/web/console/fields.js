// The parts of forms.

import { h, show } from "../common/dom.js";
import { path } from "../common/http.js";
import { call, get, getItems } from "./api.js";
import { field } from "./dialogs.js";
import { count, position, said, sameName } from "./format.js";

const SUGGESTIONS = 50;
const SEARCHED = 1000; // names that hold the text, among which the one that is just that text is looked for
const BACKGROUND = { id: null, name: "the background" };

export const positionField = (label, name, value, hint) =>
  field(label, { name, value: position(value), placeholder: "51.752, -1.258", dir: "ltr" }, hint);

export const nameField = ({ id, name }) =>
  field(
    "Name",
    { name: "name", value: name, required: true, dir: "auto" },
    id && said`In addresses and the API it stays “${id}”.`,
  );

/** The values of a form that differ from `before`, so that saving a name does not fix a derived position. */
export const changed = (values, before) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));

/** A field for a city's name, with suggestions, however many cities there are. */
export function cityNameField(attributes) {
  const options = h("datalist", { id: "city-names" });
  const input = h("input", { ...attributes, list: options.id, autocomplete: "off", oninput: suggest });
  async function suggest() {
    const page = await get("/v1/cities", { q: input.value.trim(), limit: SUGGESTIONS }).catch(() => null); // typing works without
    show(
      options,
      page?.cities.map(({ name }) => h("option", { value: name })),
    );
  }
  suggest();
  const element = field("City", input);
  element.append(options);
  return element;
}

/**
 * Finds one of the city's landmarks by name, or names a new one. With `background`, that is on offer too.
 * Returns the element, and a function that resolves to the choice's { id, name }, or throws if there is none.
 */
export function landmarkPicker(city, { background = false } = {}) {
  const from = path`/v1/cities/${city}/landmarks`;
  const box = h("input", { type: "search", maxlength: 200, dir: "auto", oninput: () => (drawn = draw()) });
  const list = h("div.choices", { role: "radiogroup", "aria-label": "Landmarks" });
  let choice = null;
  let drawn = draw();

  function option(label, note, resolve, checked = false) {
    if (checked) choice = resolve;
    const radio = h("input", { type: "radio", name: "choice", checked, onchange: () => (choice = resolve) });
    return h("label", {}, radio, h("span", {}, label), h("small", {}, note));
  }

  /** Only a whole name chooses by itself: a part of one may be meant as a new landmark's. */
  async function draw() {
    const name = box.value.trim();
    const found = getItems({ from, key: "landmarks", query: { q: name } }, name ? SEARCHED : SUGGESTIONS + 1);
    const { items = [], error } = await found.catch((error) => ({ error }));
    if (box.value.trim() !== name) return;
    const exact = items.filter((each) => sameName(each.name, name));
    const shown = [...new Set([...exact, ...items])].slice(0, SUGGESTIONS);
    const isMeant = (each) => exact.length === 1 && exact[0] === each;
    const make = () => call("POST", from, { json: { name } });
    const withBackground = background && BACKGROUND.name.includes(name.toLowerCase());
    choice = null;
    show(
      list,
      error && h("p.problem", {}, error.message),
      withBackground && option("The background", "never named", () => BACKGROUND),
      shown.map((each) => option(said`${each.name}`, count(each.photos, "photo"), () => each, isMeant(each))),
      items.length > shown.length && h("p.muted", {}, "There are more: type a part of the name."),
      name !== "" && !exact.length && !error && option(said`A new landmark, “${name}”`, "", make),
    );
  }

  async function chosen() {
    await drawn;
    if (!choice) throw new Error(`Choose a landmark${background ? ", or the background" : ""}.`);
    const landmark = await choice();
    choice = () => landmark; // a second try does not make it again
    return landmark;
  }

  return [h("div.stack", {}, field("Find or name a landmark", box), list), chosen];
}
