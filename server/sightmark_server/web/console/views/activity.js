// What a city was asked, what came of it, and learning from that by boosting.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { get } from "../api.js";
import { confidence, number, percent, time } from "../format.js";
import { listing } from "../listing.js";
import { figures } from "../widgets.js";
import { boosting } from "./boosting.js";
import { cityPage } from "./city.js";

const landmarkLink = (city, id) => h("a", { href: path`#/cities/${city.id}/landmarks/${id}` }, id);

function feedback(city, { landmark, right, true_landmark }) {
  if (right === null) return null;
  const other = true_landmark && true_landmark !== landmark && landmarkLink(city, true_landmark);
  if (right) return other ? ["Right, as the exact position gave ", other] : "Right";
  return [h("span.problem", {}, "Wrong"), other ? [": ", other] : null];
}

const queryRow = (city, query) =>
  h(
    "tr",
    {},
    h("td", {}, time(query.time)),
    h(
      "td",
      {},
      query.landmark === null
        ? h("span.muted", {}, "Not known")
        : [landmarkLink(city, query.landmark), h("small", {}, ` ${confidence(query.confidence)}`)],
    ),
    h("td.wide-only", {}, number(query.bytes)),
    h("td", {}, feedback(city, query)),
  );

export const activityView = (id) =>
  cityPage(id, "Queries", async (city) => {
    const { queries, named, right, wrong } = await get(path`/v1/cities/${id}/statistics`);
    const rows = h("tbody");
    const head = h(
      "tr",
      {},
      h("th", {}, "Time"),
      h("th", {}, "Answer"),
      h("th.wide-only", {}, "Bytes"),
      h("th", {}, "Feedback"),
    );
    return [
      figures([
        [number(queries), "Queries"],
        [queries ? percent(named / queries) : "–", "Named"],
        [number(right), "Marked right"],
        [number(wrong), "Marked wrong"],
      ]),
      await boosting(city),
      await listing({
        from: path`/v1/cities/${id}/queries`,
        key: "queries",
        list: rows,
        frame: h(
          "div.card",
          {},
          h("table.queries", { "aria-label": "Queries, newest first" }, h("thead", {}, head), rows),
        ),
        render: (query) => queryRow(city, query),
        empty: "No queries yet.",
      }),
    ];
  });
