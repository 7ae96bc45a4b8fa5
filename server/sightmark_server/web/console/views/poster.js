// The poster that leads visitors to a city's guide. Printing this page prints the poster alone.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { addressed } from "./reach.js";
import { field } from "../dialogs.js";
import { cityPage } from "./city.js";

const LONG_NAME = 28; // characters that fit on the first line

let chosen = navigator.language.split("-")[0];

const inItself = (language) => new Intl.DisplayNames(language, { type: "language" }).of(language);

function sheet(city, { link, qr, words }) {
  const said = words[chosen];
  const others = Object.keys(words).filter((language) => language !== chosen);
  // With a key, the address is too long to type, and of no use without it.
  const typed = !link.includes("#") && decodeURI(link).replace(/^https?:\/\//, "");
  return h(
    "article.poster",
    { lang: chosen, dir: "auto" },
    h(
      "header",
      {},
      h("h2", {}, said.title),
      h(
        "p",
        {},
        others.map((lang) => h("bdi", { lang }, words[lang].title)),
      ),
    ),
    h(city.name.length > LONG_NAME ? "h3.long" : "h3", { dir: "auto" }, city.name),
    h("img.code", { src: qr, alt: "The guide's link as a QR code", lang: "en" }),
    h(
      "ol",
      {},
      [said.scan, said.photo, said.read].map((step) => h("li", {}, step)),
    ),
    h("footer", {}, h("img", { src: "common/logo.svg", alt: "" }), h("b", {}, said.no_app), h("span", {}, typed)),
  );
}

function posterOf(city, poster) {
  if (!poster.words[chosen]) chosen = "en";
  const preview = h("div", {}, sheet(city, poster));
  const options = Object.keys(poster.words).map((value) =>
    h("option", { value, lang: value, selected: value === chosen }, inItself(value)),
  );
  function onchange(event) {
    chosen = event.target.value;
    show(preview, sheet(city, poster));
  }
  const controls = h(
    "div.card.stack",
    {},
    field("Language", h("select", { onchange }, options), "The guide itself follows each visitor's phone."),
    h("button.filled", { onclick: () => print() }, "Print"),
    h("p", {}, "The code holds this link, with the search key if there is one, and never your token."),
    h("pre", {}, poster.link),
    h("a", { href: poster.link, target: "_blank" }, "Open the guide"),
    h("a", { href: poster.qr, download: `${city.id}.svg` }, "Save the code alone"),
  );
  return h("div.printing", {}, preview, controls);
}

export const posterView = (id) =>
  cityPage(id, "Poster", (city) => addressed(path`/v1/cities/${id}/poster`, (poster) => posterOf(city, poster)));
