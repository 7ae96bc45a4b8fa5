// Long lists. How much of one is shown, and what was looked for, stand in the address.

import { h, show } from "../common/dom.js";
import { viewState } from "./address.js";
import { getItems } from "./api.js";
import { whenNear } from "./thumbnails.js";
import { action } from "./widgets.js";

const PAGE = 48;
const TYPING_MS = 150;

/**
 * The items that the route at `from` has under `key` go through `render` into `list`, which `frame` holds, if it is
 * not shown by itself. An `endless` one grows as the user scrolls, and so must be the last thing on its page.
 */
export async function listing({ list, frame = list, render, empty, endless = false, ...source }) {
  const state = viewState();
  let [shown, cursor] = [0, null];
  const more = action("button", "Show more", async ({ isTrusted }) => {
    const [first] = await load(PAGE);
    if (!more.isConnected) return;
    state.set({ shown });
    if (isTrusted) first?.querySelector("a, button, input")?.focus();
  });
  async function load(count) {
    const { items, after } = await getItems(source, count, cursor);
    const elements = items.map(render);
    for (const element of elements) list.append(element);
    [shown, cursor] = [shown + items.length, after];
    more.hidden = after === null;
    if (endless && !more.hidden) whenNear(more, () => more.click());
    return elements;
  }
  await load(Math.max(PAGE, parseInt(state.get("shown")) || 0));
  return shown ? h("div.stack", {}, frame, more) : h("p.empty", {}, empty);
}

/** A search box over a listing that `list(text)` makes. Returns both. */
export async function filtered(label, list) {
  const state = viewState();
  const value = state.get("q");
  const results = h("div", {}, await list(value.trim()));
  const box = h("input.filter", { type: "search", value, placeholder: label, "aria-label": label, oninput });
  Object.assign(box, { maxLength: 200, dir: "auto" });
  async function oninput() {
    const text = box.value;
    state.set({ q: text, shown: null });
    await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
    if (box.value !== text) return;
    const found = await list(text.trim()).catch((error) => h("p.problem", {}, error.message));
    if (box.value === text) show(results, found);
  }
  return [box, results];
}
