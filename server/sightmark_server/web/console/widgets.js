// Parts that several views share.

import { h, show } from "../common/dom.js";
import { path } from "../common/http.js";
import { toast } from "../common/toast.js";
import { get, getBlob } from "./api.js";
import { field } from "./dialogs.js";
import { position } from "./format.js";

/** Draws the current view again, from the server's present state. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/** A button that is busy while `work` runs, and reports its failure. */
export function action(selector, label, work) {
  const button = h(selector, { type: "button", onclick }, label);
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(error.message);
    } finally {
      button.ariaBusy = null;
    }
  }
  return button;
}

export const noPicture = (text = "No picture") => h("span.no-picture", {}, text);

/** A stored photo, unless it is not for this user to see. It is fetched by script, because an <img> cannot send a key. */
export function thumbnail(city, photo) {
  const image = h("img", { alt: "", onload: () => URL.revokeObjectURL(image.src) });
  getBlob(path`/v1/cities/${city}/photos/${photo}/thumbnail`).then(
    (blob) => (image.src = URL.createObjectURL(blob)),
    (error) => image.replaceWith(noPicture(error.status === 404 ? undefined : error.message)),
  );
  return image;
}

/**
 * A paged listing with a "Show more" button. The items under `key` go through `render` into `list`,
 * which `frame` holds, if it is not shown by itself.
 */
export async function listing({ from, query = {}, key, list, frame = list, render, empty }) {
  let after = null;
  const more = action("button", "Show more", async () => {
    const [first] = await load();
    first?.querySelector("a, button")?.focus();
  });
  async function load() {
    const page = await get(from, { ...query, after, limit: 48 });
    const items = page[key].map(render);
    list.append(...items);
    after = page.next;
    more.hidden = after === null;
    return items;
  }
  const items = await load();
  return items.length ? h("div.stack", {}, frame, more) : h("p.empty", {}, empty);
}

/** A search box over a listing that `list(text)` makes. Returns both. */
export async function filtered(label, list) {
  const results = h("div", {}, await list(""));
  const box = h("input.filter", { type: "search", placeholder: label, "aria-label": label, oninput });
  async function oninput() {
    const text = box.value;
    const found = await list(text.trim()).catch((error) => h("p.problem", {}, error.message));
    if (box.value === text) show(results, found);
  }
  return [box, results];
}

/** A text field for an id that suggests those listed under `key` at `from`, however many there are. */
export function idField(label, attributes, { from, key, hint }) {
  const options = h("datalist", { id: `${attributes.name}-options` });
  const input = h("input", { ...attributes, list: options.id, autocomplete: "off", oninput: suggest });
  async function suggest() {
    const page = await get(from, { q: input.value.trim(), limit: 50 }).catch(() => null); // typing works without
    if (page)
      show(
        options,
        page[key].map(({ id, name }) => h("option", { value: id }, name)),
      );
  }
  suggest();
  const element = field(label, input, hint);
  element.append(options);
  return element;
}

/** An area to drop files on, which also opens the file dialog by click or keyboard. */
export function dropZone({ title, hint, multiple = false, receive }) {
  const input = h("input", { type: "file", accept: "image/*,.heic,.heif,.avif", multiple, onchange });
  const zone = h(
    "label.drop",
    { ondragover, ondragleave, ondrop },
    input,
    h("strong", {}, title),
    h("small", {}, hint),
  );
  function onchange() {
    if (input.files.length) receive([...input.files]);
    input.value = "";
  }
  function ondragover() {
    zone.classList.add("over");
  }
  function ondragleave() {
    zone.classList.remove("over");
  }
  function ondrop(event) {
    ondragleave();
    if (event.dataTransfer.files.length) receive([...event.dataTransfer.files]);
  }
  return zone;
}

export const positionField = (label, name, value, hint) =>
  field(label, { name, value: position(value), placeholder: "51.752, -1.258" }, hint);

/** The values of a form that differ from `before`, so that saving a name does not fix a derived position. */
export const changed = (values, before) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));

/** Large numbers with their captions, from [value, caption] pairs. */
export const figures = (pairs) =>
  h(
    "dl.figures",
    {},
    pairs.map(([value, caption]) => h("div.card", {}, h("dt", {}, caption), h("dd", {}, value))),
  );
