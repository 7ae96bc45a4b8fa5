// Giving the photo of a miss to the operator, in a city that takes such photos.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { get } from "../api.js";
import { words } from "../given.js";
import { offerPhoto } from "../photos.js";
import { button, icon, showInPlace } from "../widgets.js";

export function offerBox(photo) {
  const box = h("div.stack");
  const say = (kind, name, text) => showInPlace(box, h(kind, { role: "alert" }, icon(name), h("p", {}, text)));

  function showReceipt() {
    if (photo.receipt === "offered") return say("div.thanks", "check", words.offered);
    if (photo.receipt) return say("div.privacy", "warning", words[photo.receipt]);
    say("div.privacy", "up", words.saved_text);
    addEventListener("receipt", showReceipt, { once: true });
  }

  function showForm() {
    const input = h("input", { dir: "auto", maxlength: 200, autocomplete: "off", value: photo.trueName });
    function onsubmit(event) {
      event.preventDefault();
      offerPhoto(photo, input.value.replace(/\p{Cc}/gu, " ").trim());
      showReceipt();
    }
    const about = [h("h2", {}, words.offer_photo), h("p", {}, words.offer_text), h("small", {}, words.offer_privacy)];
    const send = h("button.button", {}, icon("up"), h("span", {}, words.offer_send));
    showInPlace(box, h("form.card.stack", { onsubmit }, about, h("label.naming", {}, words.offer_name, input), send));
    box.scrollIntoView({ block: "nearest" }); // or the bar at the bottom covers its button
  }

  if (photo.offer) showReceipt();
  else
    get(path`/v1/cities/${photo.answer.city}`).then(
      (city) => city.takes_offers && showInPlace(box, button("up", words.offer_photo, showForm)),
      () => null, // the visitor has asked for nothing
    );
  return box;
}
