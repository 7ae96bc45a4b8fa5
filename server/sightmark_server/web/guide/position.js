// Where the visitor stands, once they have asked for that. The event "position" tells of a move.

import { metresBetween } from "./geo.js";
import { copies } from "./storage.js";

const FRESH_MS = 5 * 60_000; // a walker has left the rounded kilometre soon after
const MOVE_M = 50; // less is noise, and no reason to sort a list again
const FIX = { enableHighAccuracy: true, maximumAge: 20_000, timeout: 20_000 };
const REFUSED = 1; // the code of that error
let fix = null;

/** Browsers give a position only over HTTPS. */
export const canLocate = isSecureContext && "geolocation" in navigator;

export const here = () => (fix && Date.now() - fix.time < FRESH_MS ? fix : null);

/** May make the browser ask for permission. Resolves to whether there is a position. */
export async function locate() {
  const before = here();
  const result = await new Promise((resolve) => navigator.geolocation.getCurrentPosition(resolve, resolve, FIX));
  const refused = result.code === REFUSED;
  copies.put("may locate", !refused);
  if (refused) fix = null;
  if (!result.coords) return false;
  fix = { lat: result.coords.latitude, lon: result.coords.longitude, time: Date.now() };
  if (metresBetween(before, fix) > MOVE_M) dispatchEvent(new Event("position"));
  return true;
}

/** Safari reports no lasting permission, so the visitor's earlier choice counts too. */
export async function locateIfAllowed() {
  if (!canLocate) return;
  const permission = await navigator.permissions?.query({ name: "geolocation" }).catch(() => null);
  if (permission?.state === "granted" || (await copies.get("may locate"))) await locate();
}
