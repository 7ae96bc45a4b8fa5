// Finds the city: the server's only one, the only one at the visitor's position, or the one that they pick.

import { h } from "../../common/dom.js";
import { addressOf } from "../address.js";
import { call, get } from "../api.js";
import { rounded } from "../geo.js";
import { words } from "../given.js";
import { here } from "../position.js";
import { entry, later, locateButton, searchBox } from "../widgets.js";
import { hero } from "./home.js";

const MOST_CITIES = 30;

const cityAddress = (city) => addressOf({}, encodeURIComponent(city.id));
const cityEntries = (cities) =>
  cities.length
    ? h(
        "ul.rows",
        {},
        cities.map((city) => entry(cityAddress(city), null, city.name)),
      )
    : h("p.muted", { role: "alert" }, words.none_found);

async function citiesAround() {
  const query = here() && rounded(here());
  const reply = query && (await call("GET", "/v1/cities", { query }).catch(() => null));
  return reply?.cities.filter((city) => city.landmarks) ?? [];
}

async function cityChoice() {
  const [all, around] = await Promise.all([get("/v1/cities", { limit: MOST_CITIES }), citiesAround()]);
  const only = [around, all.cities].find((cities) => cities.length === 1);
  if (only) return location.replace(cityAddress(only[0]));

  const first = [...around, ...all.cities.filter(({ id }) => !around.some((city) => city.id === id))];
  const results = h("div.stack", {}, cityEntries(first));
  const matching = async (q) => cityEntries(q ? (await get("/v1/cities", { q, limit: MOST_CITIES })).cities : first);
  const box = all.next && searchBox(words.find_city, (q) => later(() => matching(q), results));
  return [locateButton(words.find_my_city), box, results];
}

export function citiesView() {
  const choice = later(cityChoice);
  return { content: [hero(words.choose_city, words.invitation), choice], onposition: () => later(cityChoice, choice) };
}
