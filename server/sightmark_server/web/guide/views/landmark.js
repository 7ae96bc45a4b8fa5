// A landmark: its picture, name and story. With a photo, it is that photo's answer, or what the answer might have been.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { addressOf, cityId } from "../address.js";
import { get } from "../api.js";
import { words } from "../given.js";
import { glimpsed } from "../landmarks.js";
import { button, distanceTo, heading, later, link, ownPicture, picture } from "../widgets.js";
import { discardButton, verdictBox } from "./verdict.js";

const LONG_NAME = 45; // characters: two lines

const outside = (href) => ({ href, target: "_blank", rel: "noreferrer" });

/** The phone's own maps, where it has some. The link holds the landmark's position, never the visitor's. */
function mapAddress({ name, position: { lat, lon } }) {
  const label = encodeURIComponent(name.replace(/[()]/g, ""));
  if (/iPhone|iPad/.test(navigator.userAgent)) return `https://maps.apple.com/?ll=${lat},${lon}&q=${label}`;
  if (/Android/.test(navigator.userAgent)) return `geo:${lat},${lon}?q=${lat},${lon}(${label})`;
  return `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}#map=18/${lat}/${lon}`;
}

/** Over plain HTTP a page may neither share nor copy, so the visitor does. */
async function share({ id, name }) {
  const url = addressOf({ landmark: id });
  try {
    if (navigator.share) return await navigator.share({ title: name, url });
    await navigator.clipboard.writeText(url);
    toast(words.copied);
  } catch (error) {
    if (error.name !== "AbortError") prompt(words.share, url);
  }
}

const actionsFor = (landmark) => [
  landmark.position && link("map", words.map, outside(mapAddress(landmark))),
  /^https?:/i.test(landmark.link) && link("link", words.read_more, outside(landmark.link)),
  button("share", words.share, () => share(landmark)),
];

export function landmarkView(id, photo) {
  const [cover, title, way, actions] = [h("div.cover"), heading(words.loading), h("div"), h("div.actions")];
  const verdict = h("div.stack");
  let landmark = glimpsed.get(id);
  const showWay = () => show(way, distanceTo(landmark?.position));

  function fill(coverPhoto) {
    show(cover, picture(coverPhoto), photo && ownPicture(photo));
    show(title, landmark.name).classList.toggle("long", landmark.name.length > LONG_NAME);
    show(actions, actionsFor(landmark));
    if (photo && !verdict.firstChild) show(verdict, verdictBox(photo, landmark), discardButton(photo));
    showWay();
  }

  async function story() {
    try {
      landmark = await get(path`/v1/cities/${cityId}/landmarks/${id}`);
    } finally {
      if (landmark) fill(landmark.cover);
      else show(title, words.landmarks);
      dispatchEvent(new Event("title"));
    }
    if (landmark.name_language) title.lang = landmark.name_language; // for a screen reader's voice, and the font
    const paragraphs = landmark.description.split(/\n\s*\n/).filter(Boolean);
    return paragraphs.map((text) => h("p.story", { dir: "auto", lang: landmark.description_language }, text));
  }

  if (landmark) fill(null); // the cover is not known yet, and a second picture would cost seconds
  return { content: [cover, h("div", {}, title, way), later(story), actions, verdict], onposition: showWay };
}
