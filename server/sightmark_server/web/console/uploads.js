// Uploads and their reports. They outlast the view that began them, and show on every page until they have been seen.

import { h, show } from "../common/dom.js";
import { path } from "../common/http.js";
import { cityAddress, landmarkAddress, refresh, route, searchAddress } from "./address.js";
import { call } from "./api.js";
import { count, number, said } from "./format.js";
import { staying } from "./leaving.js";

const UNFINISHED = "sightmark-uploads"; // in session storage, for the page that a reload brings
const NAMED = 5; // files that the note on one cause names

const panel = h("section.stack", { "aria-label": "Uploads" });
const running = new Set();

function rememberRunning() {
  const counts = [...running].map(({ place, sent, total }) => ({ place, sent, total }));
  sessionStorage.setItem(UNFINISHED, JSON.stringify(counts));
}

/** A card in the panel. `place` is { address, name }; on that page itself, the link to it is hidden. */
function report(place) {
  const [body, button] = [h("div.stack", { role: "status" }), h("div")];
  const link = h("a.place", { href: place.address, hidden: place.address === `#${route()}` }, said`To ${place.name}`);
  const card = panel.appendChild(h("div.card.upload", {}, h("div.stack", {}, link, body), button));
  function finish(...content) {
    card.classList.add("finished");
    show(body, content);
    show(button, h("button", { onclick: () => card.remove() }, "Dismiss"));
  }
  return { card, body, button, finish };
}

function notesOn(remarks) {
  const lines = [...Map.groupBy(remarks, ({ text }) => text)].map(([text, alike]) => {
    const names = alike.slice(0, NAMED).map(({ file }, index) => [index > 0 && ", ", said`${file.name}`]);
    const more = alike.length > NAMED && ` and ${number(alike.length - NAMED)} more`;
    return h(alike[0].failed ? "li.problem" : "li", {}, names, more, `: ${text}`);
  });
  return h("ul.notes", {}, lines);
}

const advice = (city) =>
  h(
    "p",
    {},
    "Next, ",
    h("a", { href: searchAddress(city.id) }, "try a photo"),
    " of it that you did not upload, or ",
    h("a", { href: cityAddress(city.id) }, "add another landmark"),
    ".",
  );

/** Whether the next file would fail as this one did: its landmark is gone, or the server, or the right to upload. */
const failsAll = ({ status }) => ![400, 408, 413, 422].includes(status);

/** Sends the files one by one to the landmark, or with null to the background. A bad file does not stop the rest. */
export async function upload(city, landmark, files) {
  const [to, query, place] = landmark
    ? [
        path`/v1/cities/${city.id}/landmarks/${landmark.id}/photos`,
        {},
        { address: landmarkAddress(city.id, landmark.id), name: landmark.name },
      ]
    : [
        path`/v1/cities/${city.id}/photos`,
        { background: true },
        { address: `${cityAddress(city.id)}/background`, name: `the background of ${city.name}` },
      ];
  const job = { place, sent: 0, total: files.length, stopper: new AbortController() };
  const { card, body, button, finish } = report(place);
  const progress = h("progress", { max: files.length, value: 0, "aria-label": "Photos uploaded" });
  const tally = h("small", { "aria-hidden": "true" });
  const remarks = [];
  let added = 0;
  let obstacle = null;

  async function send(file) {
    const options = { query: { ...query, name: file.name }, body: file, signal: job.stopper.signal };
    try {
      const result = await call("POST", to, options);
      added += result.added;
      for (const text of result.added ? result.warnings : ["already here"]) remarks.push({ file, text });
    } catch (error) {
      if (failsAll(error)) throw error;
      remarks.push({ file, text: error.message, failed: true });
    }
  }

  show(body, h("p", {}, `Uploading ${count(files.length, "photo")}…`), progress, tally);
  show(button, h("button", { onclick: () => job.stopper.abort() }, "Stop"));
  running.add(job);
  await staying(async () => {
    for (; job.sent < files.length; job.sent += 1) {
      rememberRunning();
      progress.value = job.sent;
      show(tally, `${number(job.sent)} done`);
      await send(files[job.sent]);
    }
  }).catch((error) => (obstacle = error));
  running.delete(job);
  if (!isLeaving) rememberRunning();

  const rest = files.slice(job.sent);
  function resume() {
    card.remove();
    upload(city, landmark, rest);
  }
  const gone = obstacle?.status === 404;
  const why = gone ? "It has been deleted." : job.stopper.signal.aborted ? "Stopped." : obstacle?.message;
  finish(
    h("p", {}, `Added ${number(added)} of ${count(files.length, "photo")}.`),
    obstacle && h("p.problem", {}, why),
    obstacle &&
      !gone &&
      h("div.actions", {}, h("button", { onclick: resume }, `Send the other ${number(rest.length)}`)),
    notesOn(remarks),
    !obstacle && added > 0 && landmark?.photos === 0 && advice(city),
  );
  if (`#${route()}/`.startsWith(`${cityAddress(city.id)}/`)) refresh();
}

/** Puts the reports where the page has a place for them, or else at its top. A new page drops those that were seen. */
export function showUploads(main, { isNewPage }) {
  if (isNewPage) for (const card of panel.querySelectorAll(".finished")) card.remove();
  for (const link of panel.querySelectorAll(".place")) link.hidden = link.hash === `#${route()}`;
  const slot = main.querySelector(".uploads-here");
  if (slot) slot.replaceWith(panel);
  else main.prepend(panel);
}

export const uploadsHere = () => h("div.uploads-here");

// Leaving breaks off the file that is on its way. That is not the upload's end, of which the next page is to tell.
let isLeaving = false;
addEventListener("pagehide", () => (isLeaving = true));
addEventListener("pageshow", () => (isLeaving = false));

addEventListener("signout", () => {
  for (const job of running) job.stopper.abort();
  show(panel);
});

for (const { place, sent, total } of JSON.parse(sessionStorage.getItem(UNFINISHED) ?? "[]")) {
  const cut = `The page was left after ${number(sent)} of ${count(total, "photo")} had been sent.`;
  report(place).finish(h("p.problem", {}, cut), h("p", {}, "Choose them all again: none is stored twice."));
}
sessionStorage.removeItem(UNFINISHED);
