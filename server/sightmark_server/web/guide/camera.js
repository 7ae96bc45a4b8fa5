// The bar under every page of a city. For a keyboard, it comes first.
// A file input opens the phone's own camera: over plain HTTP too, and with no prompt.

import { h } from "../common/dom.js";
import { addressOf } from "./address.js";
import { words } from "./given.js";
import { addPhoto } from "./photos.js";
import { here, locateIfAllowed } from "./position.js";
import { button, icon } from "./widgets.js";

/** A photo from the gallery may be from anywhere, so only the camera's gets the position. */
function photoInput(capture) {
  const input = h("input", { type: "file", accept: "image/*", capture, hidden: true, onchange });
  async function onchange() {
    if (!input.files.length) return;
    shutter.classList.add("busy");
    const photo = await addPhoto(input.files[0], capture ? here() : null);
    shutter.classList.remove("busy");
    input.value = "";
    location.assign(addressOf({ photo: photo.id }));
  }
  return input;
}

const camera = photoInput("environment");
const gallery = photoInput(null);
document.body.append(camera, gallery); // for good: Safari may lose the photo of an input that is moved
const shutter = button("camera", words.take_photo, openCamera);
shutter.classList.add("filled");

export function openCamera() {
  camera.click();
  locateIfAllowed();
}

const named = (label) => ({ "aria-label": label, title: label });

export const cameraBar = () => [
  h(
    "button.button.round",
    { type: "button", ...named(words.gallery), onclick: () => gallery.click() },
    icon("gallery"),
  ),
  shutter,
  h("a.button.round", { href: addressOf({ list: 1 }), ...named(words.all_landmarks) }, icon("list")),
];
