// Choosing many of a list's items.

import { h } from "../common/dom.js";

let last = { list: null, chosen: new Map() };

addEventListener("signout", () => last.chosen.clear());

/** Calls `onchange` with the chosen items. Those that a list of this name had chosen before, and shows again, stay so. */
export function selection(list, onchange) {
  const before = last.list === list ? last.chosen : new Map();
  const chosen = new Map(); // items by id
  const shown = []; // pairs of an item and its checkbox
  let anchor = null;
  last = { list, chosen };

  function set(items, on) {
    for (const item of items) on ? chosen.set(item.id, item) : chosen.delete(item.id);
    for (const [item, box] of shown) box.checked = chosen.has(item.id);
    onchange([...chosen.values()]);
  }

  /** With Shift, a click reaches back to the one before. */
  function checkbox(item) {
    const index = shown.length;
    const box = h("input", { type: "checkbox", id: `choose-${item.id}`, checked: chosen.has(item.id), onclick });
    function onclick({ shiftKey }) {
      const from = shiftKey ? (anchor ?? index) : index;
      const range = shown.slice(Math.min(from, index), Math.max(from, index) + 1);
      anchor = index;
      set(
        range.map(([each]) => each),
        box.checked,
      );
    }
    shown.push([item, box]);
    return box;
  }

  /** Ends the choice, and gives the focus to the nearest item that was not in it. */
  function clear() {
    const first = shown.findIndex(([item]) => chosen.has(item.id));
    const [, box] = shown.slice(first).find(([item]) => !chosen.has(item.id)) ?? shown[Math.max(first - 1, 0)];
    box.focus({ preventScroll: true });
    set([...chosen.values()], false);
  }

  const restore = () =>
    set(
      shown.map(([item]) => item).filter(({ id }) => before.has(id)),
      true,
    );

  return { checkbox, clear, restore, add: (items) => set(items, true) };
}
