// What visitors asked for and could not find, and what to do about it.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { cityAddress, viewState } from "../address.js";
import { get } from "../api.js";
import { confidence, count, number, percent, time } from "../format.js";
import { offeredPicture } from "../thumbnails.js";
import { figures, landmarkLink } from "../widgets.js";
import { cityPage } from "./city.js";
import { roughPlace, switcher, tableOf, tableRow } from "./log_parts.js";

const PERIODS = [
  ["Last day", "1"],
  ["Last week", "7"],
  ["Whole log", ""],
];
const FAINT = 0.1; // a guess below this confidence would only mislead
const PICTURES = 3; // of one group

const linkTo = (city, landmark) => landmarkLink(city.id, landmark.id, landmark.name);

const card = (title, about, content) =>
  h("section.card.stack", {}, h("div", {}, h("h2", {}, title), h("p.muted", {}, about)), content);

function tableCard({ title, about, headings, rows, empty }) {
  const body = h(
    "tbody",
    {},
    rows.map((values) => tableRow(headings, values)),
  );
  return card(title, about, rows.length ? tableOf(title, headings, body) : h("p", {}, empty));
}

function groupRow(city, group) {
  const { missed, wrong, said, guess, mistaken_for, now_named } = group;
  const size = [missed && count(missed, "miss", "misses"), wrong && count(wrong, "wrong answer")].filter(Boolean);
  const pictures = group.offers.slice(0, PICTURES).map((offer) => offeredPicture(city.id, offer));
  const href = `${cityAddress(city.id)}/offers`;
  const lines = [
    now_named && [h("b.mended", {}, "Now named "), linkTo(city, now_named)],
    mistaken_for && ["Wrongly named ", linkTo(city, mistaken_for), ", which may have a stray photo of it."],
    said && [count(group.said_by, "visitor says", "visitors say"), " it is ", linkTo(city, said)],
    group.guess_confidence >= FAINT && !now_named
      ? ["Best guess ", linkTo(city, guess), h("small", {}, ` ${confidence(group.guess_confidence)}`)]
      : !(wrong || said || now_named) && "It resembles none of your landmarks.",
  ];
  return h(
    "li.row",
    {},
    h(
      "div",
      {},
      h("h3", {}, size.join(" and "), group.position && [" near ", roughPlace(group.position)]),
      lines.map((line) => line && h("p", {}, line)),
      h("small", {}, `Last on ${time(group.last)}`),
    ),
    pictures.length > 0 && h("a.offered", { href, "aria-label": "Its offered photos" }, pictures),
  );
}

/** They take a second or two, so the page does not wait for them. */
function groups(city, days) {
  const box = h("div.stack", {}, h("progress", { "aria-label": "Comparing the misses" }));
  const each = h("a", { href: `${cityAddress(city.id)}/queries?only=missed` }, "See each miss");
  function draw(page) {
    const rows = page.groups.filter(({ queries }) => queries.length > 1).map((group) => groupRow(city, group));
    show(box, rows.length ? h("ul.groups", {}, rows) : h("p", {}, "No two misses look alike."), h("p", {}, each));
  }
  get(path`/v1/cities/${city.id}/misses/groups`, { days }).then(draw, (error) =>
    show(box, h("p.problem", { role: "alert" }, error.message)),
  );
  const about = "A large group is a landmark that you lack, or a side of one. Go there, photograph it, and add it.";
  return card("Misses that look alike", about, box);
}

const mostAsked = (city, { most_asked }) =>
  tableCard({
    title: "Asked for most",
    about: "By the answers, as visitors corrected them.",
    headings: ["Landmark", "Times"],
    rows: most_asked.map((each) => [linkTo(city, each), number(each.asked)]),
    empty: "No landmark has been named yet.",
  });

const needPhotos = (city, { need_photos }) =>
  tableCard({
    title: "Need more photos",
    about:
      "Visitors reported that it was not recognised, or it was the best guess of misses, or it has under three photos. " +
      "Add views from where they stand.",
    headings: ["Landmark", "Photos", "Reported", "Nearly named"],
    rows: need_photos.map((each) => [linkTo(city, each), ...[each.photos, each.reported, each.nearly].map(number)]),
    empty: "None, as far as the log can tell.",
  });

const confused = (city, report) =>
  tableCard({
    title: "Confused",
    about:
      "Visitors corrected one to the other, or a miss was undecided between them. " +
      "Look for a photo under the wrong one, or add views that tell them apart.",
    headings: ["Landmarks", "Corrected", "Undecided"],
    rows: report.confused.map(({ landmarks: [one, other], corrected, undecided }) => [
      [linkTo(city, one), " and ", linkTo(city, other)],
      number(corrected),
      number(undecided),
    ]),
    empty: "None, as far as the log can tell.",
  });

function offersNotice(city, { offers, next }) {
  const link = (text) => h("a", { href: `${cityAddress(city.id)}/offers` }, text);
  const waiting = count(offers.length, "offered photo waits", "offered photos wait");
  if (offers.length) return h("p.notice", {}, link(`${next ? "Over " : ""}${waiting}`), " for you.");
  const unless = ["No photo of a miss is kept, unless you ", link("let visitors offer it"), "."];
  return !city.takes_offers && h("p.muted", {}, unless);
}

export const missesView = (id) =>
  cityPage(id, "Misses", async (city) => {
    const days = viewState().get("days");
    const [report, offers] = await Promise.all([
      get(path`/v1/cities/${id}/misses`, { days }),
      get(path`/v1/cities/${id}/offers`),
    ]);
    const { queries, missed, wrong } = report;
    const advice = h("div.stack", {}, needPhotos(city, report), confused(city, report));
    return [
      switcher("Period", "days", PERIODS),
      figures([
        [number(queries), "Queries"],
        [queries ? percent((queries - missed - wrong) / queries) : "–", "Answered"],
        [number(missed), "Missed"],
        [number(wrong), "Named wrongly"],
      ]),
      offersNotice(city, offers),
      !queries && h("p.muted", {}, "Visitors' searches will show here. Those from “Try a photo” are not logged."),
      missed + wrong > 0 && groups(city, days),
      h("div.beside.advice", {}, advice, mostAsked(city, report)),
    ];
  });
