// The visitor's photos, verdicts on the answers, and offers. All wait on the phone until the server has them.
// A photo has an `answer`, or a `failure` that is final, or waits, perhaps with some `trouble`.
// One with an `offer` comes to have its `receipt`: a key of the words.

import { path } from "../common/http.js";
import { cityId } from "./address.js";
import { call, pauseMs, troubleOf } from "./api.js";
import { rounded } from "./geo.js";
import { shrink } from "./shrink.js";
import { keptPhotos } from "./storage.js";

const SEARCH = { bytes: 8192, top: 0, candidates: 3 }; // the server's budget: half of it named fewer tuning photos
const ANSWERS_KEPT = 10;
const LONGEST_PAUSE_MS = 15_000;
const PASSING = ["unreachable", "busy", "needs_key"];

let photos = []; // newest first
let sending = false;
let failures = 0;
let nextTry;

const hasVerdictDue = (photo) => photo.verdict && !photo.told;
const isDue = (photo) => (photo.answer ? hasVerdictDue(photo) || (photo.offer && !photo.receipt) : !photo.failure);
export const isSending = () => sending;
export const photoCalled = (id) => photos.find((photo) => photo.id === id);
export const photosOfCity = () => photos.filter((photo) => photo.city === cityId.toLowerCase() && !photo.failure);

export const photosLoaded = keptPhotos.all().then((kept) => {
  photos.push(...kept.reverse());
  sendWaiting();
});

/** The event "photo" tells of each change to what a visitor sees of one. */
async function update(photo, changes) {
  if (!photos.includes(photo)) return; // it was discarded meanwhile
  Object.assign(photo, changes);
  if (changes.answer || changes.failure || changes.trouble) dispatchEvent(new CustomEvent("photo", { detail: photo }));
  await (photo.failure ? keptPhotos.remove(photo.id) : keptPhotos.put(photo.id, photo));
}

export async function addPhoto(file, position) {
  const photo = { id: Date.now().toString(36), city: cityId.toLowerCase(), position: position && rounded(position) };
  const changes = await shrink(file).then(
    (jpeg) => ({ jpeg }),
    () => ({ failure: "unreadable" }),
  );
  await photosLoaded;
  photos
    .filter((each) => !isDue(each))
    .slice(ANSWERS_KEPT - 1)
    .forEach(discard);
  photos.unshift(Object.assign(photo, changes));
  update(photo, {}).then(sendWaiting);
  return photo;
}

export function discard(photo) {
  photos = photos.filter((each) => each !== photo);
  return keptPhotos.remove(photo.id);
}

/** `truth` is the landmark that the photo really shows, if the answer was not it. */
export const judge = (photo, right, truth) =>
  update(photo, { verdict: { right, landmark: truth?.id }, trueName: truth?.name, told: false }).then(sendWaiting);

/** Gives the photo to the operator, to keep. The event "receipt" tells when that is settled. */
export const offerPhoto = (photo, name) => update(photo, { offer: { name } }).then(sendWaiting);

async function deliverOffer(photo) {
  const { answer, offer, jpeg } = photo;
  let receipt = "offered";
  try {
    await call("POST", path`/v1/cities/${answer.city}/queries/${answer.query}/offer`, { query: offer, body: jpeg });
  } catch (error) {
    if (PASSING.includes(troubleOf(error))) throw error;
    receipt = error.status === 409 ? "no_offers" : troubleOf(error);
  }
  await update(photo, { receipt });
  dispatchEvent(new Event("receipt"));
}

async function deliver(photo) {
  const { answer, verdict } = photo;
  if (answer && !hasVerdictDue(photo)) return deliverOffer(photo);
  try {
    if (answer) {
      await call("POST", path`/v1/cities/${answer.city}/queries/${answer.query}/feedback`, { json: verdict });
    } else {
      const query = { city: photo.city, ...photo.position, ...SEARCH };
      const found = (await keptPhotos.get(photo.id))?.answer; // by another tab
      await update(photo, { answer: found ?? (await call("POST", "/v1/search", { query, body: photo.jpeg })) });
    }
  } catch (error) {
    if (PASSING.includes(troubleOf(error))) throw error;
    if (!answer) await update(photo, { failure: troubleOf(error) });
  }
  if (answer) await update(photo, { told: photo.verdict === verdict }); // even if the log has no place for it
}

/** One at a time, and first what has failed least, so that none holds up the others. */
export async function sendWaiting() {
  if (sending) return;
  sending = true;
  clearTimeout(nextTry);
  const first = () => photos.filter(isDue).sort((one, other) => (one.tries ?? 0) - (other.tries ?? 0))[0];
  let photo;
  try {
    while ((photo = first())) await deliver(photo);
    failures = 0;
  } catch (error) {
    photo.tries = (photo.tries ?? 0) + 1;
    const trouble = troubleOf(error);
    for (const each of photos) if (!each.answer && isDue(each) && each.trouble !== trouble) update(each, { trouble });
    nextTry = setTimeout(sendWaiting, pauseMs(Math.min(LONGEST_PAUSE_MS, 1000 * 2 ** failures++)));
  } finally {
    sending = false;
  }
}
