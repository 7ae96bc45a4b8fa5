// Picks the view for the address. A view is an async function from the address's ids to { title, content }.

import { h, show } from "../common/dom.js";
import { toast } from "../common/toast.js";
import { refresh, route } from "./address.js";
import { closeDialogs } from "./dialogs.js";
import { replaceInPlace, restoreScroll } from "./place.js";
import { secret, signIn, signOut } from "./session.js";
import { showUploads } from "./uploads.js";
import { activityView } from "./views/activity.js";
import { citiesView } from "./views/cities.js";
import { backgroundView, landmarksView, photosView } from "./views/city.js";
import { connectView } from "./views/connect.js";
import { landmarkView } from "./views/landmark.js";
import { missesView } from "./views/misses.js";
import { offersView } from "./views/offers.js";
import { posterView } from "./views/poster.js";
import { searchView } from "./views/search.js";

const ROUTES = [
  [/^\/$/, searchView],
  [/^\/cities$/, citiesView],
  [/^\/cities\/([^/]+)$/, landmarksView],
  [/^\/cities\/([^/]+)\/photos$/, photosView],
  [/^\/cities\/([^/]+)\/background$/, backgroundView],
  [/^\/cities\/([^/]+)\/misses$/, missesView],
  [/^\/cities\/([^/]+)\/offers$/, offersView],
  [/^\/cities\/([^/]+)\/queries$/, activityView],
  [/^\/cities\/([^/]+)\/poster$/, posterView],
  [/^\/cities\/([^/]+)\/landmarks\/([^/]+)$/, landmarkView],
  [/^\/connect$/, connectView],
];

const main = document.querySelector("main");
const session = document.getElementById("session");
let latest = 0;
let shownRoute = null;
let hasMoved = true; // to another entry of the history, which is not on the screen yet

function notice(title, text, ...actions) {
  return { title, content: h("div.card.stack", {}, h("h1", {}, title), text, h("div.actions", {}, actions)) };
}

function failed({ status, message }) {
  if (status === 401) {
    const needed = message.includes("token") ? "This page is for the operator." : "This server needs a search key.";
    return notice("Sign in first", h("p", {}, needed), h("button.filled", { onclick: signIn }, "Sign in to go on"));
  }
  const onwards =
    status === 404 ? h("a", { href: "#/cities" }, "All cities") : h("button", { onclick: refresh }, "Try again");
  return notice("This page cannot be shown", h("p.problem", { role: "alert" }, message), onwards);
}

async function pageAt(address) {
  const [pattern, view] = ROUTES.find(([pattern]) => pattern.test(address)) ?? [];
  if (!view) return failed({ status: 404, message: "There is no such page." });
  return view(...address.match(pattern).slice(1).map(decodeURIComponent));
}

async function render() {
  const [turn, address] = [++latest, route()];
  main.ariaBusy = "true";
  show(session, secret() ? "Sign out" : "Sign in");
  const { title, content } = await pageAt(address).catch(failed);
  if (turn !== latest) return; // the user has moved on meanwhile
  const isNewPage = shownRoute !== null && shownRoute !== address;
  document.title = `${title} · Sightmark`;
  replaceInPlace(main, () => showUploads(show(main, content)));
  if (isNewPage) main.focus({ preventScroll: true });
  if (hasMoved) restoreScroll();
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash.split("/")[1] === address.split("/")[1] ? "page" : null;
  }
  [shownRoute, hasMoved, main.ariaBusy] = [address, false, null];
}

function clear() {
  closeDialogs();
  toast(null);
  show(main);
}

session.addEventListener("click", () => (secret() ? signOut() : signIn()));
addEventListener("signout", clear);
addEventListener("session", render);
addEventListener("refresh", render);
addEventListener("hashchange", () => {
  closeDialogs();
  hasMoved = true;
  render();
});
// A page that the browser kept for its Back button may be from before a sign-out.
addEventListener("pageshow", ({ persisted }) => persisted && (secret() ? render() : signOut()));

render();
