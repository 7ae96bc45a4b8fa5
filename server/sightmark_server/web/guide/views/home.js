// A city's first page: what to do, what becomes of a photo, the visitor's photos, and a few landmarks.

import { h, svg } from "../../common/dom.js";
import { addressOf } from "../address.js";
import { openCamera } from "../camera.js";
import { scene, words } from "../given.js";
import { installOffer } from "../installing.js";
import { listing } from "../landmarks.js";
import { photosOfCity } from "../photos.js";
import { here } from "../position.js";
import { entry, heading, icon, landmarkEntry, later, link, locateButton, ownPicture, showInPlace } from "../widgets.js";

const SHOWN = 6;
const MOST_PAGES = 3; // of landmarks, so that a first visit stays small however crowded the city

export const hero = (title, text, onclick) =>
  h(
    "section.hero",
    {},
    svg(
      "svg",
      { viewBox: "0 0 100 100", "aria-hidden": "true", onclick },
      Object.entries(scene).map(([part, d]) => svg("path", { class: part, d })),
    ),
    heading(title),
    h("p", {}, text),
  );

function photoEntry(photo) {
  const match = photo.verdict?.right === false ? null : photo.answer?.match;
  const name = photo.trueName ?? match?.name ?? (photo.answer ? words.not_known : words.saved);
  return entry(addressOf({ landmark: photo.verdict?.landmark, photo: photo.id }), ownPicture(photo, ""), name);
}

function ownPhotos() {
  const entries = photosOfCity().map(photoEntry);
  return entries.length > 0 && [h("h2", {}, words.your_photos), h("ul.tiles.strip", {}, entries)];
}

async function someLandmarks() {
  const landmarks = listing();
  const first = await landmarks.take(SHOWN, MOST_PAGES);
  if (!first.length && !landmarks.hasMore()) return h("p.muted", {}, words.none_found);
  return [
    h("div.beside", {}, h("h2", {}, here() ? words.near_you : words.landmarks), locateButton(words.nearest_first)),
    first.length > 0 &&
      h(
        "ul.tiles",
        {},
        first.map((landmark) => landmarkEntry(landmark)),
      ),
    landmarks.hasMore() && link("list", words.all_landmarks, { href: addressOf({ list: 1 }) }),
  ];
}

export function homeView(city) {
  const own = h("section.stack", {}, ownPhotos());
  const sights = later(someLandmarks);
  return {
    content: [
      hero(city.name, words.invitation, openCamera),
      h("div.privacy", {}, icon("lock"), h("p", {}, words.privacy)),
      own,
      sights,
      installOffer,
      document.documentElement.lang !== "en" && h("small.centred", {}, words.translated),
    ],
    onphoto: () => showInPlace(own, ownPhotos()),
    onposition: () => later(someLandmarks, sights),
    lasting: true,
  };
}
