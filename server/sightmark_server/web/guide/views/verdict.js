// "Right or wrong", and what else a photo might show.

import { h } from "../../common/dom.js";
import { addressOf } from "../address.js";
import { metresBetween } from "../geo.js";
import { words } from "../given.js";
import { landmarkOf, listing } from "../landmarks.js";
import { discard, judge } from "../photos.js";
import { here } from "../position.js";
import { button, icon, landmarkEntry, later, link, locateButton, showInPlace } from "../widgets.js";
import { offerBox } from "./offer.js";

const NEARBY = { count: 3, metres: 2000 };

const group = (title, landmarks, photo) =>
  landmarks.length > 0 && [
    h("h2", {}, title),
    h(
      "ul.rows",
      {},
      landmarks.map((landmark) => landmarkEntry(landmark, photo)),
    ),
  ];

/** The likeliest landmarks, those nearby, and the way to all others. */
export function alternatives(photo) {
  const { match, candidates } = photo.answer;
  const offered = [match, ...candidates].map((each) => each?.landmark);
  async function nearby() {
    if (!here()) return locateButton(words.show_nearby);
    const nearest = await listing().take(NEARBY.count + offered.length);
    const close = nearest.filter(({ position }) => metresBetween(here(), position) <= NEARBY.metres);
    return group(words.near_you, close.filter(({ id }) => !offered.includes(id)).slice(0, NEARBY.count), photo);
  }
  const box = later(nearby);
  addEventListener("position", () => box.isConnected && later(nearby, box), { once: true });
  const all = link("list", words.all_landmarks, { href: addressOf({ list: 1, photo: photo.id }) });
  return [group(words.could_it_be, candidates.map(landmarkOf), photo), box, all];
}

/** To pick another landmark is to call the answer wrong, and to say what it should have been. */
export function verdictBox(photo, landmark) {
  const box = h("section.stack");
  const isAnswer = landmark.id === photo.answer.match?.landmark;
  const choice = (name, label, ...verdict) =>
    button(name, label, () => {
      judge(photo, ...verdict);
      showInPlace(box, content());
    });
  const question = (text, ...choices) => h("div.card.stack", {}, h("h2", {}, text), h("div.actions", {}, choices));

  function content() {
    const { verdict } = photo;
    const thanks = h("div.thanks", { role: "alert" }, icon("check"), h("p", {}, words.thanks));
    if (verdict?.right) return isAnswer && thanks;
    if (verdict?.landmark) return (isAnswer || verdict.landmark === landmark.id) && [thanks, offerBox(photo)];
    if (!isAnswer) return question(words.is_it_this, choice("check", words.this_one, false, landmark));
    if (verdict) return [thanks, offerBox(photo), alternatives(photo)];
    return question(words.did_we_get_it, choice("check", words.right, true), choice("close", words.wrong, false));
  }

  showInPlace(box, content());
  return box;
}

export function discardButton(photo) {
  const element = button("trash", words.discard, async () => {
    await discard(photo);
    location.replace(addressOf());
  });
  element.classList.add("quiet");
  return element;
}
