// Landmarks' pictures. They are fetched by script, since an <img> cannot send a key, and only when they are in sight.
// One at a time, and none while a photo is on its way: on a slow link, each would delay the answer by seconds.

import { h, show } from "../common/dom.js";
import { path } from "../common/http.js";
import { cityId } from "./address.js";
import { get, pauseMs, sleep } from "./api.js";
import { isSending } from "./photos.js";

const addresses = new Map(); // of the pictures that are here, by photo
const inSight = new Set();
let loading = false;

const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
  loadPictures();
});

export const addressOfJpeg = (bytes) => URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));

const markUpright = ({ target }) => target.classList.toggle("upright", target.naturalHeight >= target.naturalWidth);

/** Fills `frame` when the picture comes. It is there twice: the first copy is blurred, to flank an upright one. */
export function withPicture(frame, photo) {
  const src = addresses.get(photo);
  if (src)
    return show(
      frame,
      [0, 1].map(() => h("img", { src, alt: "", onload: markUpright })),
    );
  if (photo) sight.observe(Object.assign(frame, { photo }));
  return frame;
}

async function loadPicture(frame) {
  const { photo } = frame;
  sight.unobserve(frame);
  inSight.delete(frame);
  try {
    if (!addresses.has(photo)) {
      addresses.set(photo, addressOfJpeg(await get(path`/v1/cities/${cityId}/photos/${photo}/thumbnail`, {}, 1000)));
    }
    withPicture(frame, photo);
  } catch (error) {
    if (error.status !== 404) addEventListener("online", () => sight.observe(frame), { once: true });
  }
}

async function loadPictures() {
  if (loading) return;
  loading = true;
  while (inSight.size) {
    if (isSending() || pauseMs()) await sleep(pauseMs(100));
    else await loadPicture([...inSight][0]);
  }
  loading = false;
}
