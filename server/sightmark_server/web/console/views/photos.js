// The photos of a city, a landmark or the background: finding them, and choosing some to work on.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { getItems } from "../api.js";
import { dropZone } from "../drop.js";
import { count, number, photoName } from "../format.js";
import { filtered, listing } from "../listing.js";
import { selection } from "../selection.js";
import { thumbnail } from "../thumbnails.js";
import { upload, uploadsHere } from "../uploads.js";
import { action } from "../widgets.js";
import { photoActions } from "./photo_actions.js";

/** For a landmark, or with null the background. */
export function uploadZone(city, landmark) {
  const advice = landmark ? " Views from several sides and in different light work best." : "";
  const receive = (files) => upload(city, landmark, files);
  const hint = `Drop files or a folder here, or choose files.${advice}`;
  return [dropZone({ title: "Upload photos", hint, multiple: true, receive }), uploadsHere()];
}

function badge(photo, landmark) {
  if (photo.landmark !== null && photo.hidden) return "Hidden from visitors";
  return landmark?.cover === photo.id && (landmark.cover_chosen ? "Cover" : "Cover for now");
}

function tile(city, photo, { landmark, background }, checkbox) {
  const note = badge(photo, landmark);
  const about = landmark || background ? count(photo.keypoints, "keypoint") : (photo.landmark_name ?? "Background");
  return h(
    "li",
    {},
    h(
      "label.card.pictured.photo",
      {},
      checkbox,
      thumbnail(city.id, photo.id),
      h("div", {}, h("b", { dir: "auto", title: photo.name }, photoName(photo)), h("small", { dir: "auto" }, about)),
      note && h("small.photo-note", {}, note),
    ),
  );
}

async function photosMatching(city, scope, q) {
  const query = { landmark: scope.landmark?.id, background: scope.background, q };
  const source = { from: path`/v1/cities/${city.id}/photos`, key: "photos", query };
  const bar = h("div.card.selection", { role: "group", "aria-label": "Selected photos", hidden: true });
  const chosen = selection(JSON.stringify(source), (photos) => {
    bar.hidden = !photos.length;
    const summary = h("b", { role: "status" }, `${number(photos.length)} selected`);
    const buttons = photos.length > 0 && photoActions(city, scope, photos, chosen.clear);
    show(bar, summary, h("button", { onclick: chosen.clear }, "Clear"), h("div.actions", {}, buttons));
  });

  function onkeydown({ key }) {
    if (key === "Enter") setTimeout(() => bar.querySelector(".actions button")?.focus()); // once the key is spent
    if (key === "Escape" && !bar.hidden) chosen.clear();
  }

  const list = h("ul.tiles.small", { onkeydown });
  const all = action("button", "Select all", async () => chosen.add((await getItems(source)).items));
  const hint = h("p.muted", {}, "Select photos to move, hide or delete them. Shift selects a range.");
  const content = await listing({
    ...source,
    list,
    frame: [h("div.row", {}, hint, all), bar, list],
    render: (photo) => tile(city, photo, scope, chosen.checkbox(photo)),
    empty: q ? "No photo has that name." : scope.empty,
    endless: true,
  });
  chosen.restore();
  return content;
}

/** `scope` has a `landmark`, or `background`, or neither for the whole city; and what to say when it is `empty`. */
export async function gallery(city, scope) {
  const [box, results] = await filtered("Find a photo", (q) => photosMatching(city, scope, q));
  return [Boolean(box.value || results.querySelector("li")) && box, results];
}
