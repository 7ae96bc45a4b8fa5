// A photo that has no landmark to show: it is on its way, waits, is not known, or cannot be used.

import { h } from "../../common/dom.js";
import { words } from "../given.js";
import { sendWaiting } from "../photos.js";
import { button, heading, icon, ownPicture } from "../widgets.js";
import { offerBox } from "./offer.js";
import { alternatives, discardButton } from "./verdict.js";

const status = (name, title, ...texts) =>
  h(
    "div.status",
    {},
    icon(name),
    heading(title),
    texts.map((text) => h("p.muted", {}, text)),
  );

function outcome(photo) {
  const { answer, failure, trouble } = photo;
  if (answer) {
    const notKnown = status("question", words.not_known, words.not_known_text);
    return [notKnown, offerBox(photo), alternatives(photo), discardButton(photo)];
  }
  if (failure) return status("warning", words.no_answer, words[failure]);
  if (!trouble) return status("search", words.looking);
  const retry = button(null, words.try_again, sendWaiting);
  return [status("offline", words.saved, words[trouble], words.saved_text), retry, discardButton(photo)];
}

export function photoView(photo) {
  const searching = !(photo.answer || photo.failure || photo.trouble);
  const shot = photo.jpeg && h(searching ? "div.shot.searching" : "div.shot", {}, ownPicture(photo));
  return { content: [shot, outcome(photo)] };
}
