// A city's log, query by query, and learning from it by boosting.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { viewState } from "../address.js";
import { get } from "../api.js";
import { confidence, number, percent, time } from "../format.js";
import { listing } from "../listing.js";
import { figures, landmarkLink } from "../widgets.js";
import { boosting } from "./boosting.js";
import { cityPage } from "./city.js";
import { roughPlace, switcher, tableOf, tableRow } from "./log_parts.js";

const HEADINGS = ["Time", "Answer", "Near", "Feedback"];
const FILTERS = [
  ["All", ""],
  ["Missed", "missed"],
  ["Named wrongly", "wrong"],
];

function queryRow(city, query) {
  const named = (field) =>
    query[`${field}_name`] === null
      ? h("span.muted", {}, "a deleted landmark")
      : landmarkLink(city.id, query[field], query[`${field}_name`]);
  const sure = (value) => h("small", {}, ` ${confidence(value)}`);
  const guess = query.guess && [", best guess ", named("guess"), sure(query.guess_confidence)];
  const answer =
    query.landmark === null ? [h("b", {}, "Not known"), guess] : [named("landmark"), sure(query.confidence)];
  const truth = query.true_landmark && query.true_landmark !== query.landmark && named("true_landmark");
  const feedback = query.right
    ? ["Right", truth && [", as the exact position gave ", truth]]
    : query.right === false && [h("span.problem", {}, "Wrong"), truth && [": it was ", truth]];
  return tableRow(HEADINGS, [time(query.time), answer, roughPlace(query.position), feedback]);
}

export const activityView = (id) =>
  cityPage(id, "Queries", async (city) => {
    const [rows, only] = [h("tbody"), viewState().get("only")];
    const [{ queries, named, right, wrong }, boost, log] = await Promise.all([
      get(path`/v1/cities/${id}/statistics`),
      boosting(city),
      listing({
        from: path`/v1/cities/${id}/queries`,
        query: { only },
        key: "queries",
        list: rows,
        frame: h("div.card", {}, tableOf("Queries, newest first", HEADINGS, rows)),
        render: (query) => queryRow(city, query),
        empty: only ? "There is no such query." : "No queries yet.",
      }),
    ]);
    return [
      figures([
        [number(queries), "Queries"],
        [queries ? percent(named / queries) : "–", "Named"],
        [number(right), "Marked right"],
        [number(wrong), "Marked wrong"],
      ]),
      boost,
      switcher("Which queries", "only", FILTERS),
      log,
    ];
  });
