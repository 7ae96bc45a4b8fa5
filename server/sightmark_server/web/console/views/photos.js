// The photos of a landmark or of the background: uploading, hiding, moving and deleting them.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { call, isSignedIn } from "../api.js";
import { ask } from "../dialogs.js";
import { count } from "../format.js";
import { action, dropZone, idField, listing, refresh, thumbnail } from "../widgets.js";

function movePhoto(city, photo) {
  const suggestions = {
    from: path`/v1/cities/${city.id}/landmarks`,
    key: "landmarks",
    hint: "Leave it empty to make this a background photo.",
  };
  ask({
    title: `Move ${photo.name}`,
    fields: [idField("To the landmark", { name: "landmark" }, suggestions)],
    verb: "Move photo",
    async submit({ landmark }) {
      await call("PATCH", path`/v1/cities/${city.id}/photos/${photo.id}`, { json: { landmark: landmark || null } });
      toast(`${photo.name} is moved.`);
      refresh();
    },
  });
}

function deletePhoto(city, photo) {
  ask({
    title: `Delete ${photo.name}?`,
    text: "It leaves this city's answers at once.",
    verb: "Delete photo",
    danger: true,
    async submit() {
      await call("DELETE", path`/v1/cities/${city.id}/photos/${photo.id}`);
      toast(`${photo.name} is deleted.`);
      refresh();
    },
  });
}

/** Changes in place, so that a long list keeps its pages and the focus. Returns the buttons and the notes. */
function showing(city, photo, cover) {
  const [choose, mark] = cover.controls(photo);
  const note = h("small.photo-note", {}, "Hidden from visitors");
  const button = action("button", "", async () => {
    draw(await call("PATCH", path`/v1/cities/${city.id}/photos/${photo.id}`, { json: { hidden: note.hidden } }));
    await cover.reload();
  });
  function draw({ hidden }) {
    note.hidden = !hidden;
    choose.hidden = hidden;
    show(button, hidden ? "Show" : "Hide");
    button.ariaLabel = `${button.textContent} ${photo.name}`;
  }
  draw(photo);
  return [
    [choose, button],
    [note, mark],
  ];
}

function photoCard(city, photo, cover) {
  const move = { onclick: () => movePhoto(city, photo), "aria-label": `Move ${photo.name}` };
  const remove = { onclick: () => deletePhoto(city, photo), "aria-label": `Delete ${photo.name}` };
  const [buttons, notes] = cover ? showing(city, photo, cover) : []; // the background is never shown
  return h(
    "li.card.pictured",
    {},
    thumbnail(city.id, photo.id),
    notes,
    h("div", {}, h("h3", {}, photo.name), h("small", {}, count(photo.keypoints, "keypoint"))),
    h("div.actions", {}, buttons, h("button", move, "Move"), h("button.danger", remove, "Delete")),
  );
}

/** Sends the files one by one, and says in `report` what came of them. A bad file does not stop the rest. */
async function upload(city, label, files, report) {
  const progress = h("progress", { max: files.length, value: 0, "aria-label": "Photos uploaded" });
  const summary = h("p", {}, `Uploading ${count(files.length, "photo")}…`);
  const notes = h("ul.notes");
  const note = (selector, file, text) => notes.append(h(selector, {}, `${file.name}: ${text}`));
  let added = 0;
  show(report, summary, progress, notes);
  for (const file of files) {
    try {
      const query = { ...label, name: file.name };
      const result = await call("POST", path`/v1/cities/${city.id}/photos`, { query, body: file });
      added += result.added;
      if (!result.added) note("li", file, "already here");
      for (const warning of result.warnings) note("li", file, warning);
    } catch (error) {
      note("li.problem", file, error.message);
      if (!isSignedIn()) break; // rather than ask again for every file
    }
    progress.value += 1;
  }
  progress.remove();
  show(summary, `Added ${added} of ${count(files.length, "photo")}.`);
}

// By address. They outlast the view, so that the user can leave a long upload and come back to its notes.
const uploadReports = new Map();

/** `landmark` is an id, and `cover` its `covers`; the background has null and none. */
export async function gallery(city, landmark, cover) {
  const label = landmark === null ? { background: true } : { landmark };
  if (!uploadReports.has(location.hash)) uploadReports.set(location.hash, h("div.stack", { role: "status" }));
  const reports = uploadReports.get(location.hash);

  async function receive(files) {
    for (const finished of reports.querySelectorAll(".card:not(:has(progress))")) finished.remove();
    const report = reports.appendChild(h("div.card.stack"));
    await upload(city, label, files, report);
    if (reports.isConnected) refresh();
  }

  const advice = landmark === null ? "" : " Views from several sides and in different light work best.";
  return [
    dropZone({ title: "Upload photos", hint: `Drop them here or choose files.${advice}`, multiple: true, receive }),
    reports,
    await listing({
      from: path`/v1/cities/${city.id}/photos`,
      query: label,
      key: "photos",
      list: h("ul.tiles"),
      render: (photo) => photoCard(city, photo, cover),
      empty: "No photos yet.",
    }),
  ];
}
