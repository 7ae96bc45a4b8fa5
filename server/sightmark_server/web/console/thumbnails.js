// Stored photos. They are fetched by script, because an <img> cannot send a key, and only as they near the screen.

import { h } from "../common/dom.js";
import { path } from "../common/http.js";
import { getBlob } from "./api.js";

const KEPT = 600; // about 10 MB, and many screens: a view that is drawn again does not flicker
const kept = new Map(); // object URLs by address, oldest first

function forget(address) {
  URL.revokeObjectURL(kept.get(address));
  kept.delete(address);
}

addEventListener("signout", () => [...kept.keys()].forEach(forget));

export const noPicture = (text = "No picture") => h("span.no-picture", {}, text);

/** Calls `then` once `element` is within a screen's height of being seen. */
export function whenNear(element, then) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      then();
    },
    { rootMargin: "100% 0px" },
  );
  observer.observe(element);
}

/** A stored photo, unless it is not for this user to see. */
export const thumbnail = (city, photo) => pictureAt(path`/v1/cities/${city}/photos/${photo}/thumbnail`);

export const offeredPicture = (city, offer) => pictureAt(path`/v1/cities/${city}/offers/${offer}/picture`);

function pictureAt(address) {
  const image = h("img", { alt: "", src: kept.get(address) });
  async function load() {
    try {
      const blob = await getBlob(address);
      if (!image.isConnected) return;
      if (!kept.has(address)) kept.set(address, URL.createObjectURL(blob));
      image.src = kept.get(address);
      if (kept.size > KEPT) forget(kept.keys().next().value);
    } catch (error) {
      image.replaceWith(noPicture(error.status === 404 ? undefined : error.message));
    }
  }
  if (!image.src) whenNear(image, load);
  return image;
}
