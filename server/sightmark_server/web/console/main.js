// Picks the view for the address. A view is an async function from the address's ids to { title, content }.

import { h, show } from "../common/dom.js";
import { isSignedIn, signIn, signOut } from "./api.js";
import { activityView } from "./views/activity.js";
import { citiesView } from "./views/cities.js";
import { backgroundView, landmarksView } from "./views/city.js";
import { connectView } from "./views/connect.js";
import { landmarkView } from "./views/landmark.js";
import { posterView } from "./views/poster.js";
import { referenceView } from "./views/reference.js";
import { searchView } from "./views/search.js";

const ROUTES = [
  [/^\/$/, searchView],
  [/^\/cities$/, citiesView],
  [/^\/cities\/([^/]+)$/, landmarksView],
  [/^\/cities\/([^/]+)\/background$/, backgroundView],
  [/^\/cities\/([^/]+)\/queries$/, activityView],
  [/^\/cities\/([^/]+)\/poster$/, posterView],
  [/^\/cities\/([^/]+)\/landmarks\/([^/]+)$/, landmarkView],
  [/^\/connect$/, connectView],
  [/^\/api$/, referenceView],
];

const main = document.querySelector("main");
const session = document.getElementById("session");
let latest = 0;

async function pageAt(address) {
  try {
    const [pattern, view] = ROUTES.find(([pattern]) => pattern.test(address)) ?? [];
    if (!view) throw new Error("There is no such page.");
    return await view(...address.match(pattern).slice(1).map(decodeURIComponent));
  } catch (error) {
    const content = h(
      "div.card.stack",
      {},
      h("h1", {}, "This page cannot be shown"),
      h("p.problem", { role: "alert" }, error.message),
      h("div.actions", {}, h("button", { onclick: render }, "Try again")),
    );
    return { title: "Not shown", content };
  }
}

async function render(event) {
  const turn = ++latest;
  const address = location.hash.slice(1) || "/";
  const { title, content } = await pageAt(address);
  if (turn !== latest) return; // the user has moved on meanwhile
  document.title = `${title} · Sightmark`;
  show(main, content);
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash.split("/")[1] === address.split("/")[1] ? "page" : null;
  }
  if (event?.type === "hashchange") scrollTo(0, 0);
  if (event) main.focus({ preventScroll: true });
}

const showSession = () => show(session, isSignedIn() ? "Sign out" : "Sign in");

session.addEventListener("click", async () => {
  if (isSignedIn()) signOut();
  else if (!(await signIn())) return;
  render();
});
addEventListener("session", showSession);
addEventListener("refresh", render);
addEventListener("hashchange", (event) => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  render(event);
});
// A file dropped beside its target must not replace the console.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

showSession();
render();
