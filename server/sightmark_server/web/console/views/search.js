// Trying a photo. The city and the size stand in the address, and the photo is kept, so coming back searches it afresh.

import { h, show } from "../../common/dom.js";
import { viewState } from "../address.js";
import { call, get } from "../api.js";
import { field } from "../dialogs.js";
import { dropZone } from "../drop.js";
import { cityNameField } from "../fields.js";
import { count, said } from "../format.js";
import { addCityButton, noCities } from "./cities.js";
import { groupingsCard, matchesCard } from "./evidence.js";
import { notKnownCard, referencesCard, verdictCard } from "./verdict.js";

const BUDGETS = [64, 128, 256, 512, 1024, 4096, 16384];
const USUAL_BUDGET = 512;
const LAST_CITY = "sightmark-last-city"; // in local storage, for later visits
const BY_POSITION = "From the photo's position";

let file = null;

addEventListener("signout", () => (file = null));

/** A list to choose from while all cities fit on one page, and a field with suggestions beyond that. */
function cityField({ cities, next }, chosen) {
  if (next !== null) return cityNameField({ name: "city", value: chosen, placeholder: BY_POSITION });
  const options = cities.map(({ id, name }) =>
    h("option", { value: id, selected: id === chosen || cities.length === 1 }, name),
  );
  return field("City", h("select", { name: "city" }, h("option", { value: "" }, BY_POSITION), options));
}

function budgetField(chosen) {
  const bytes = BUDGETS.includes(chosen) ? chosen : USUAL_BUDGET;
  const options = BUDGETS.map((value) => h("option", { value, selected: value === bytes }, count(value, "byte")));
  return field("Signature size", h("select", { name: "bytes" }, options));
}

/** With no city given, these two errors can only be about the photo's position. */
const PLACELESS = { bad_input: "has no position in it", not_found: "was taken outside every city here" };

export async function searchView() {
  const state = viewState();
  const page = await get("/v1/cities", { limit: 200 });
  const title = "Try a photo";
  if (!page.cities.length) {
    return { title, content: [h("div.row", {}, h("h1", {}, title), addCityButton()), noCities()] };
  }

  const options = h(
    "form.stack",
    { onchange, onsubmit: (event) => event.preventDefault() },
    cityField(page, state.get("city") || localStorage.getItem(LAST_CITY)),
    budgetField(Number(state.get("bytes"))),
  );
  const chosen = () => Object.fromEntries(new FormData(options));
  const status = h("div.stack", { role: "status" });
  const evidence = h("div.stack");
  let latest = 0;

  function onchange() {
    state.set(chosen());
    localStorage.setItem(LAST_CITY, chosen().city);
    search();
  }

  function showFound(found, body) {
    const advice = !found.answer.match && notKnownCard(found, body, { hasOtherCities: page.cities.length > 1 });
    show(status, verdictCard(found, body));
    show(evidence, advice, matchesCard(found), referencesCard(found), groupingsCard(found));
  }

  function showFailure(error, body) {
    const placeless = !chosen().city && PLACELESS[error.code];
    if (!placeless) return show(status, h("p.card.problem", {}, said`${body.name}: ${error.message}`));
    show(status, h("p.notice", {}, h("b", {}, "Choose a city. "), said`${body.name} ${placeless}.`));
    options.elements.city.focus();
  }

  async function search() {
    if (!file) return;
    const [turn, body] = [++latest, file];
    show(status, h("p.muted", {}, said`Searching with ${body.name}…`));
    show(evidence);
    await call("POST", "/v1/explain", { query: chosen(), body }).then(
      (found) => turn === latest && showFound(found, body),
      (error) => turn === latest && showFailure(error, body),
    );
  }

  function receive([first]) {
    file = first;
    search();
  }

  const hint = "It is searched as a phone would search it, and the server does not keep it.";
  const zone = dropZone({ title: "Drop a photo, or choose one", hint, receive });
  search();
  return { title, content: [h("h1", {}, title), h("div.asking", {}, zone, options), status, evidence] };
}
