// Moving, hiding and deleting the selected photos, and making one the cover.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { refresh } from "../address.js";
import { call } from "../api.js";
import { ask } from "../dialogs.js";
import { landmarkPicker } from "../fields.js";
import { count, number, photoName, said } from "../format.js";
import { staying } from "../leaving.js";
import { action } from "../widgets.js";

const BATCH = 200; // the most photos that the server changes at once
const UNDO_SECONDS = 30;

const called = (photos) => (photos.length === 1 ? photoName(photos[0]) : count(photos.length, "photo"));

/** A change to many photos. What a failed `run` has `done` stays done, and another goes on with the rest. */
function batches(city, photos) {
  const done = [];
  const tally = h("p.muted", { role: "status" });
  async function run(method, json) {
    while (done.length < photos.length) {
      const batch = photos.slice(done.length, done.length + BATCH);
      const query = new URLSearchParams(batch.map(({ id }) => ["photo", id]));
      await call(method, path`/v1/cities/${city.id}/photos?` + query, { json });
      done.push(...batch);
      show(tally, `${number(done.length)} of ${number(photos.length)} done`);
    }
  }
  return { run, done, tally };
}

async function moveBack(city, photos) {
  for (const [landmark, group] of Map.groupBy(photos, (photo) => photo.landmark)) {
    await batches(city, group).run("PATCH", { landmark });
  }
  toast(said`Moved ${called(photos)} back.`);
}

// Each of the next three resolves to whether it has changed anything.

async function move(city, photos) {
  const [picker, chosen] = landmarkPicker(city.id, { background: true });
  const { run, done, tally } = batches(city, photos);
  let target;
  await ask({
    title: said`Move ${called(photos)}`,
    fields: [picker, tally],
    verb: "Move",
    async submit() {
      target = await chosen();
      await run("PATCH", { landmark: target.id });
    },
  });
  const undo = action("button", "Undo", () => staying(() => moveBack(city, done)).finally(refresh));
  if (done.length) toast([said`Moved ${called(done)} to ${target.name}.`, undo], UNDO_SECONDS);
  return done.length > 0;
}

async function remove(city, photos) {
  const { run, done, tally } = batches(city, photos);
  await ask({
    title: said`Delete ${called(photos)}?`,
    text: "This cannot be undone, and importing the same folder again does not undo it either.",
    fields: [tally],
    verb: "Delete",
    danger: true,
    submit: () => run("DELETE"),
  });
  if (done.length) toast(said`Deleted ${called(done)}.`);
  return done.length > 0;
}

async function change(work) {
  await staying(work);
  return true;
}

/** The buttons for these photos. `finish` ends their selection. */
export function photoActions(city, { landmark, background }, photos, finish) {
  const button = (selector, label, work) =>
    action(selector, label, async () => {
      if (!(await work())) return;
      finish();
      refresh();
    });
  const hidden = !photos.every((photo) => photo.hidden);
  const hide = () => change(() => batches(city, photos).run("PATCH", { hidden }));
  const isCover = landmark?.cover_chosen && landmark.cover === photos[0].id;
  const json = { cover: isCover ? null : photos[0].id };
  const cover = () => change(() => call("PATCH", path`/v1/cities/${city.id}/landmarks/${landmark.id}`, { json }));
  return [
    button("button.filled", "Move", () => move(city, photos)),
    !background && button("button", hidden ? "Hide" : "Show", hide), // the background is never shown
    landmark && photos.length === 1 && hidden && button("button", isCover ? "Unset cover" : "Make cover", cover),
    button("button.danger", "Delete", () => remove(city, photos)),
  ];
}
