// Talks to the server, over a network that may be slow, crowded or gone.

import { check, send } from "../common/http.js";
import { hasOtherKey, searchKey } from "./address.js";
import { copies } from "./storage.js";

const TIMEOUT_MS = 30_000;
const PATIENCE_MS = 5000; // after this, an earlier copy is better than waiting
const BUSY_TRIES = 3;
const TROUBLES = { unauthorized: "needs_key", not_found: "gone", too_little_detail: "no_detail", panorama: "panorama" };
let quietUntil = 0;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The pause that the server asks for, or `least`; stretched at random, lest a coach party ask again all at once. */
export const pauseMs = (least = 0) => Math.max(least, quietUntil - Date.now()) * (1 + Math.random());

/** What a failure means to a visitor, as a key of the words. */
export function troubleOf({ status, code }) {
  if (!status || status === 408) return "unreachable";
  if (status === 429 || status >= 500) return "busy";
  return TROUBLES[code] ?? "failed";
}

/** The reply as JSON, or as bytes if it is a picture. Anything else is not from the server. */
export async function call(method, path, options) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  try {
    const secret = searchKey();
    const response = await send(method, `..${path}`, { ...options, secret, signal: timeout.signal });
    if (hasOtherKey(secret, response)) return await call(method, path, options);
    quietUntil = Date.now() + 1000 * (Number(response.headers.get("Retry-After")) || 0);
    if ((await check(response)).status === 204) return null;
    return await (response.headers.get("Content-Type") === "image/jpeg" ? response.arrayBuffer() : response.json());
  } finally {
    clearTimeout(timer);
  }
}

async function fetchPolitely(path, query, tries = BUSY_TRIES) {
  try {
    return await call("GET", path, { query });
  } catch (error) {
    if (error.status !== 429 || tries === 1) throw error;
    await sleep(pauseMs());
    return fetchPolitely(path, query, tries - 1);
  }
}

/** The server's reply or, if none comes, the copy of the last one. A list from another position is better than none. */
export async function get(path, query = {}, patience = PATIENCE_MS) {
  const fresh = fetchPolitely(path, query);
  if (query.q) return fresh;
  const name = JSON.stringify([path, query.after]);
  fresh.then(
    (reply) => copies.put(name, reply),
    (error) => error.status === 404 && copies.remove(name),
  );
  const copy = await copies.get(name);
  if (!copy) return fresh;
  const unlessRefused = (error) => (["gone", "needs_key"].includes(troubleOf(error)) ? Promise.reject(error) : copy);
  return Promise.race([fresh.catch(unlessRefused), sleep(patience).then(() => copy)]);
}
