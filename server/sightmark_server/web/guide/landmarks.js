// The city's landmarks, nearest first, though the server knows only roughly where the visitor is.

import { path } from "../common/http.js";
import { cityId } from "./address.js";
import { get } from "./api.js";
import { metresBetween, rounded } from "./geo.js";
import { here } from "./position.js";

const PAGE = 100; // about 3 KB

/** What lists and answers have told of landmarks, by id, so that a landmark's page has a start at once. */
export const glimpsed = new Map();

export const landmarkOf = ({ landmark, name, position, photo }) => ({ id: landmark, name, position, cover: photo });

/**
 * Pages come in order of distance from the rounded position. A landmark is given out once nothing on a later page can
 * be nearer to the exact one. Without a position, each page is sorted by name.
 */
export function listing(q = "") {
  const exact = here();
  const rough = exact && rounded(exact);
  const metres = (landmark) => metresBetween(exact, landmark.position);
  const byName = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;
  const waiting = [];
  let after; // null once the last page is here
  let certainWithin = -1;

  async function load() {
    const page = await get(path`/v1/cities/${cityId}/landmarks`, { brief: true, limit: PAGE, q, after, ...rough });
    after = page.next;
    waiting.push(...page.landmarks);
    waiting.sort((one, other) => metres(one) - metres(other) || byName(one.name, other.name));
    const reach = after ? metresBetween(rough, page.landmarks[page.landmarks.length - 1].position) : Infinity;
    certainWithin = reach - (exact ? metresBetween(exact, rough) : 0);
  }

  const certain = () => waiting.filter((landmark) => metres(landmark) <= certainWithin).length;
  return {
    hasMore: () => after !== null || waiting.length > 0,
    /** The next `count`, or fewer if they take more than so many `pages`. */
    async take(count, pages = Infinity) {
      while (after !== null && certain() < count && pages--) await load();
      return waiting.splice(0, Math.min(count, certain()));
    },
  };
}
