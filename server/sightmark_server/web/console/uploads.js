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
  const counts = [...running].map(({ place, sent, files }) => ({ place, sent, total: files.length }));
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
  return { card, link, body, button, finish };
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

/** The route that takes the photos, and the page that shows them. */
function destination(city, landmark) {
  if (landmark) {
    const place = { address: landmarkAddress(city.id, landmark.id), name: landmark.name };
    return { to: path`/v1/cities/${city.id}/landmarks/${landmark.id}/photos`, place };
  }
  const place = { address: `${cityAddress(city.id)}/background`, name: `the background of ${city.name}` };
  return { to: path`/v1/cities/${city.id}/photos?background=true`, place };
}

/** Sends the job's files one by one. A bad file does not stop the rest, but an `obstacle` does. */
async function send(job, onprogress) {
  const outcome = { added: 0, remarks: [], obstacle: null };
  for (const file of job.files) {
    onprogress();
    try {
      const options = { query: { name: file.name }, body: file, signal: job.stopper.signal };
      const { photo, added, warnings } = await call("POST", job.to, options);
      job.place.name = photo.landmark_name ?? job.place.name; // it may be renamed meanwhile
      outcome.added += added;
      for (const text of added ? warnings : ["already here"]) outcome.remarks.push({ file, text });
    } catch (error) {
      if (failsAll(error)) return { ...outcome, obstacle: error };
      outcome.remarks.push({ file, text: error.message, failed: true });
    }
    job.sent += 1;
  }
  return outcome;
}

/** Why the job ended early, and a button that gives the rest to `resume`. */
function interruption({ place, files, sent, stopper }, obstacle, resume) {
  if (obstacle.status === 404) return h("p.problem", {}, said`The rest were not sent: ${place.name} is deleted.`);
  const rest = [...files.slice(sent + 1), files[sent]]; // last, in case the fault was this file's after all
  return [
    h("p.problem", {}, stopper.signal.aborted ? "Stopped." : obstacle.message),
    h("div.actions", {}, h("button", { onclick: () => resume(rest) }, `Send the other ${number(rest.length)}`)),
  ];
}

/** Uploads to the landmark, or with null to the background, and reports on it. */
export async function upload(city, landmark, files) {
  const job = { ...destination(city, landmark), files, sent: 0, stopper: new AbortController() };
  const { card, link, body, button, finish } = report(job.place);
  const progress = h("progress", { max: files.length, "aria-label": "Photos uploaded" });
  const tally = h("small", { "aria-hidden": "true" }); // a screen reader would speak each step
  show(body, h("p", {}, `Uploading ${count(files.length, "photo")}…`), progress, tally);
  show(button, h("button", { onclick: () => job.stopper.abort() }, "Stop"));

  function onprogress() {
    rememberRunning();
    show(link, said`To ${job.place.name}`);
    progress.value = job.sent;
    show(tally, `${number(job.sent)} done`);
  }

  function resume(rest) {
    card.remove();
    upload(city, landmark, rest);
  }

  running.add(job);
  const { added, remarks, obstacle } = await staying(() => send(job, onprogress));
  running.delete(job);
  if (!isLeaving) rememberRunning();
  finish(
    h("p", {}, `Added ${number(added)} of ${count(files.length, "photo")}.`),
    obstacle && interruption(job, obstacle, resume),
    notesOn(remarks),
    !obstacle && added > 0 && landmark?.photos === 0 && advice(city),
  );
  refresh();
}

/** Puts the reports where the page has a place for them, or else at its top. */
export function showUploads(main) {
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

addEventListener("hashchange", () => {
  for (const seen of panel.querySelectorAll(".finished")) seen.remove();
});
addEventListener("signout", () => {
  for (const job of running) job.stopper.abort();
  show(panel);
});

for (const { place, sent, total } of JSON.parse(sessionStorage.getItem(UNFINISHED) ?? "[]")) {
  const cut = `The page was left after ${number(sent)} of ${count(total, "photo")} had been sent.`;
  report(place).finish(h("p.problem", {}, cut), h("p", {}, "Choose them all again: none is stored twice."));
}
sessionStorage.removeItem(UNFINISHED);
