// Picks the view for the address. A view has `content`, and may have `onphoto` and `onposition` to keep it current.

import { h, show } from "../common/dom.js";
import { path } from "../common/http.js";
import { toast } from "../common/toast.js";
import { addressOf, cityId, fields } from "./address.js";
import { get, sleep } from "./api.js";
import { cameraBar } from "./camera.js";
import { words } from "./given.js";
import { describeForHomeScreen, startWorker } from "./installing.js";
import { glimpsed, landmarkOf } from "./landmarks.js";
import { photoCalled, photosLoaded, sendWaiting } from "./photos.js";
import { locateIfAllowed } from "./position.js";
import { citiesView } from "./views/cities.js";
import { homeView } from "./views/home.js";
import { landmarkView } from "./views/landmark.js";
import { listView } from "./views/list.js";
import { photoView } from "./views/photo.js";
import { heading, icon, link } from "./widgets.js";

const START_MS = 1500; // the longest that the first view waits for the city's name and the position
const [header, bar, main] = ["header", "nav", "main"].map((tag) => document.querySelector(tag));
const left = new Map(); // views that are `lasting`, by address: the visitor finds them again as they were
let city = { name: cityId };
let view = null;

function viewAt({ list, landmark, photo: photoId }) {
  if (!cityId) return citiesView();
  if (city.gone) {
    const choose = link("search", words.choose_city, { href: addressOf({}, ".") });
    return { content: [heading(cityId), h("p", {}, words.no_city), choose] };
  }
  const photo = photoCalled(photoId);
  const answered = photo?.answer && photo;
  const match = photo?.answer?.match;
  if (match) glimpsed.set(match.landmark, landmarkOf(match));
  if (list) return listView(city, answered);
  if (match && !landmark)
    history.replaceState(history.state, "", addressOf({ landmark: match.landmark, photo: photoId }));
  if (landmark || match) return landmarkView(landmark || match.landmark, answered);
  return photo ? photoView(photo) : homeView(city);
}

/** A home screen's window has no back button of its own. */
function goBack(event) {
  if (!history.state?.followed) return;
  event.preventDefault();
  history.back();
}

function showHeader() {
  const logo = h("img", { src: document.querySelector("[rel=icon]").href, alt: "" });
  if (!cityId || city.gone || main.querySelector(".hero"))
    return show(header, h("div.brand", {}, logo, h("span", {}, "Sightmark")));
  const back = h("a.button.round", { href: addressOf(), "aria-label": words.back, onclick: goBack }, icon("back"));
  return show(header, back, h("a.brand", { href: addressOf() }, h("span", {}, city.name), logo));
}

function showTitle() {
  document.title = [...new Set([main.querySelector("h1").textContent, city.name || "Sightmark"])].join(" · ");
}

function render(event) {
  history.replaceState(
    history.state ?? { followed: event?.type === "hashchange" },
    "",
    cityId ? addressOf(fields()) : null,
  );
  if (event && view?.lasting) left.set(view.address, { ...view, scroll: scrollY, focused: document.activeElement });
  left.get(location.href)?.onphoto?.();
  view = left.get(location.href) ?? viewAt(fields());
  view.address = location.href;
  show(main, view.content);
  show(bar, cityId && !city.gone && cameraBar());
  showHeader();
  showTitle();
  scrollTo(0, view.scroll ?? 0);
  if (event)
    (main.contains(view.focused ?? null) ? view.focused : main.querySelector("h1")).focus({ preventScroll: true });
}

function showConnection() {
  show(document.getElementById("offline"), !navigator.onLine && words.offline);
  if (navigator.onLine) sendWaiting();
}

async function loadCity() {
  city = await get(path`/v1/cities/${cityId}`, {}, 0).catch((error) => ({ name: cityId, gone: error.status === 404 }));
  if (!city.gone) describeForHomeScreen(city.name);
}

addEventListener("title", showTitle);
addEventListener("hashchange", render);
addEventListener("online", showConnection);
addEventListener("offline", showConnection);
addEventListener("position", () => {
  left.clear();
  view?.onposition?.();
});
addEventListener("photo", (event) => {
  const photo = event.detail;
  if (!view) return;
  if (photo.id === fields().photo) return render(event);
  view.onphoto?.();
  if (photo.answer) toast(words.answered.replace("{name}", () => photo.answer.match?.name ?? words.not_known));
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  sendWaiting();
  locateIfAllowed();
});

history.scrollRestoration = "manual";
showConnection();
const cityLoaded = cityId && loadCity();
Promise.race([Promise.all([cityLoaded, photosLoaded, locateIfAllowed()]), sleep(START_MS)]).then(async () => {
  const first = city;
  render();
  startWorker();
  await cityLoaded;
  if (city !== first) render();
});
