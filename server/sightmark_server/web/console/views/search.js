// Trying a photo: the answer, and the evidence for it.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { call, get } from "../api.js";
import { field } from "../dialogs.js";
import { confidence, count, number } from "../format.js";
import { dropZone, idField, thumbnail } from "../widgets.js";
import { groupingsCard, matchesCard } from "./evidence.js";

const BUDGETS = [64, 128, 256, 512, 1024, 4096, 16384];

const landmarkLink = (city, id, name = id) => h("a", { href: path`#/cities/${city}/landmarks/${id}` }, name);

function verdict({ city, match, candidates, bytes }, file) {
  const others = candidates.map((other, index) => [
    index ? ", " : "",
    landmarkLink(city, other.landmark, other.name),
    ` (${confidence(other.confidence)})`,
  ]);
  return h(
    match ? "section.card.verdict.named" : "section.card.verdict",
    {},
    h("h2", {}, match ? landmarkLink(city, match.landmark, match.name) : "Not known"),
    h(
      "p",
      {},
      match ? `${confidence(match.confidence)} sure, in ${city}.` : `No landmark in ${city} matches well enough.`,
    ),
    h("p.muted", {}, `A phone would send ${count(bytes, "byte")}, instead of the photo's ${number(file.size)}.`),
    others.length > 0 && h("p.muted", {}, match ? "Also considered: " : "Nearest: ", others),
  );
}

function referencesCard({ city, references }) {
  const tile = ({ photo, landmark, score }) =>
    h(
      "li.pictured",
      {},
      thumbnail(city, photo),
      h("p", {}, landmark === null ? "Background" : landmarkLink(city, landmark), h("small", {}, ` · ${score}`)),
    );
  return h(
    "section.card.stack",
    {},
    h("h2", {}, "Best reference photos"),
    h("ol.tiles.small", {}, references.map(tile)),
  );
}

/** A list to choose from while all cities fit on one page, and a field with suggestions beyond that. */
function cityField({ cities, next }) {
  if (next !== null) {
    return idField(
      "City",
      { name: "city", placeholder: "From the photo's position" },
      { from: "/v1/cities", key: "cities" },
    );
  }
  const options = cities.map(({ id, name }) => h("option", { value: id, selected: cities.length === 1 }, name));
  return field("City", h("select", { name: "city" }, h("option", { value: "" }, "From the photo's position"), options));
}

export async function searchView() {
  const page = await get("/v1/cities", { limit: 200 });
  const title = "Try a photo";
  if (!page.cities.length) {
    const start = h(
      "p.empty",
      {},
      "There is nothing to search yet. ",
      h("a", { href: "#/cities" }, "Add a city"),
      " first.",
    );
    return { title, content: [h("h1", {}, title), start] };
  }

  const budgets = BUDGETS.map((bytes) => h("option", { value: bytes, selected: bytes === 512 }, count(bytes, "byte")));
  const options = h(
    "form.stack",
    { onchange: search, onsubmit: (event) => event.preventDefault() },
    cityField(page),
    field("Signature size", h("select", { name: "bytes" }, budgets)),
  );
  const status = h("div.stack", { role: "status" });
  const evidence = h("div.stack");
  let file = null;
  let latest = 0;

  async function search() {
    if (!file) return;
    const turn = ++latest;
    show(status, h("p.muted", {}, `Searching with ${file.name}…`));
    show(evidence);
    try {
      const found = await call("POST", "/v1/explain", { query: Object.fromEntries(new FormData(options)), body: file });
      if (turn !== latest) return;
      show(status, verdict(found.answer, file));
      show(
        evidence,
        matchesCard(found),
        found.answer.references.length > 0 && referencesCard(found.answer),
        groupingsCard(found),
      );
    } catch (error) {
      if (turn === latest) show(status, h("p.card.problem", {}, `${file.name}: ${error.message}`));
    }
  }

  function receive([first]) {
    file = first;
    search();
  }

  const zone = dropZone({
    title: "Drop a photo, or choose one",
    hint: "It is searched as a phone would search it, and is not kept.",
    receive,
  });
  return { title, content: [h("h1", {}, title), h("div.asking", {}, zone, options), status, evidence] };
}
