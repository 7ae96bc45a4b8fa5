// Parts that several views share.

import { h, show, svg } from "../common/dom.js";
import { toast } from "../common/toast.js";
import { addressOf } from "./address.js";
import { troubleOf } from "./api.js";
import { metresBetween } from "./geo.js";
import { icons, words } from "./given.js";
import { glimpsed } from "./landmarks.js";
import { addressOfJpeg, withPicture } from "./pictures.js";
import { canLocate, here, locate } from "./position.js";

export const icon = (name) =>
  svg("svg", { class: `icon ${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icons[name] }));

export const heading = (text) => h("h1", { tabindex: -1 }, text);

/** It is busy while `work` runs. */
export function button(name, label, work) {
  const element = h("button.button", { type: "button", onclick }, name && icon(name), h("span", {}, label));
  async function onclick() {
    if (element.classList.contains("busy")) return;
    element.classList.add("busy");
    try {
      await work();
    } finally {
      element.classList.remove("busy");
    }
  }
  return element;
}

export const link = (name, label, attributes) => h("a.button", attributes, icon(name), h("span", {}, label));

export const picture = (photo) => withPicture(h("div.picture", {}, icon("logo")), photo);

export function ownPicture({ jpeg }, alt = words.your_photo) {
  const src = addressOfJpeg(jpeg);
  return h("img.own", { src, alt, onload: () => URL.revokeObjectURL(src) });
}

export function distanceTo(position) {
  const metres = metresBetween(here(), position);
  if (metres === Infinity) return null;
  const tens = Math.max(10, 10 * Math.round(metres / 10));
  const [value, unit] = tens < 1000 ? [tens, "meter"] : [metres / 1000, "kilometer"];
  const options = { style: "unit", unit, maximumFractionDigits: value < 10 ? 1 : 0 };
  return h(
    "small.distance",
    {},
    icon("pin"),
    h("span", {}, value.toLocaleString(document.documentElement.lang, options)),
  );
}

/** One link of a list. */
export const entry = (href, image, name, note) =>
  h("li", {}, h("a", { href }, image, h("div", {}, h("strong", {}, name), note), icon("next")));

/** `photo` is one whose landmark the visitor is looking for. */
export function landmarkEntry(landmark, photo) {
  glimpsed.set(landmark.id, landmark);
  const href = addressOf({ landmark: landmark.id, photo: photo?.id });
  return entry(href, picture(landmark.cover), landmark.name, distanceTo(landmark.position));
}

/** Fills `box` with what `load` makes, or else with the reason and a way to try again. The last call for a box wins. */
export function later(load, box = h("div.stack", {}, h("div.spinner", { role: "img", "aria-label": words.loading }))) {
  const turn = (box.turn = {});
  const retry = () => box.turn === turn && later(load, box);
  function notice(error) {
    addEventListener("online", retry, { once: true });
    const trouble = troubleOf(error);
    const again = trouble !== "gone" && button(null, words.try_again, retry);
    return h("div.card.stack", {}, h("p", { role: "alert" }, words[trouble]), again);
  }
  load()
    .catch(notice)
    .then((content) => box.turn === turn && showInPlace(box, content));
  return box;
}

/** As `show`, but a keyboard's or screen reader's place is not lost with the control that it was on. */
export function showInPlace(box, ...content) {
  const focused = box.contains(document.activeElement);
  show(box, content);
  if (focused) Object.assign(box, { tabIndex: -1 }).focus({ preventScroll: true });
}

/** A search box, which calls `search(text)` when the typing pauses. */
export function searchBox(label, search) {
  let timer;
  const input = h("input", { type: "search", dir: "auto", maxlength: 200, placeholder: label, "aria-label": label });
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => search(input.value.trim()), 250);
  };
  return h("div.finder", {}, icon("search"), input);
}

export const locateButton = (label) =>
  canLocate && !here() && button("locate", label, async () => (await locate()) || toast(words.no_position));
