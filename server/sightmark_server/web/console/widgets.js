// Small parts that several views share.

import { h } from "../common/dom.js";
import { toast } from "../common/toast.js";
import { landmarkAddress } from "./address.js";

/** A button that is busy while `work` runs, and reports its failure. */
export function action(selector, label, work) {
  const button = h(selector, { type: "button", onclick }, label);
  async function onclick(event) {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work(event);
    } catch (error) {
      toast(error.message);
    } finally {
      button.ariaBusy = null;
    }
  }
  return button;
}

export const landmarkLink = (city, id, name) => h("a", { href: landmarkAddress(city, id), dir: "auto" }, name);

/** A card that says what to do next. Steps that are false are left out. */
export const nextSteps = (title, ...steps) =>
  h(
    "section.card.stack",
    {},
    h("h2", {}, title),
    h(
      "ul.steps",
      {},
      steps.filter(Boolean).map((step) => h("li", {}, step)),
    ),
  );

/** Large numbers with their captions, from [value, caption] pairs. */
export const figures = (pairs) =>
  h(
    "dl.figures",
    {},
    pairs.map(([value, caption]) => h("div.card", {}, h("dt", {}, caption), h("dd", {}, value))),
  );
