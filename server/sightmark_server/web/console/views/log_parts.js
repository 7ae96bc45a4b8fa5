// What the pages on a city's queries share.

import { h } from "../../common/dom.js";
import { refresh, viewState } from "../address.js";
import { position } from "../format.js";

/** A position that was rounded to about a kilometre, with a way to see it on a map. */
export function roughPlace(at) {
  if (!at) return null;
  const href = `https://www.openstreetmap.org/#map=15/${at.lat}/${at.lon}`;
  return h("a.rough-place", { href, target: "_blank", rel: "noreferrer", title: "To about a kilometre" }, position(at));
}

/** One button for each [label, value]. The choice stands in the address under `key`. */
export function switcher(title, key, choices) {
  const state = viewState();
  function button([label, value]) {
    function onclick() {
      state.set({ [key]: value, shown: null });
      refresh();
    }
    return h("button", { "aria-pressed": String(state.get(key) === value), onclick }, label);
  }
  return h("div.actions", { role: "group", "aria-label": title }, choices.map(button));
}

const cells = (tag, values, attributes = () => ({})) =>
  h(
    "tr",
    {},
    values.map((value, column) => h(tag, attributes(column), value)),
  );

/** On a narrow screen a row is a stack, in which each cell but the first shows its heading. */
export const tableRow = (headings, values) => cells("td", values, (column) => ({ "data-heading": headings[column] }));

export const tableOf = (title, headings, body) =>
  h("table.log", { "aria-label": title }, h("thead", {}, cells("th", headings)), body);
