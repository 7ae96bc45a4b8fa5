// Pictures of how a search went: the matched keypoints, and the regions of the Hilbert scan based tree.

import { h, show, svg } from "../../common/dom.js";
import { count } from "../format.js";

const HEIGHT = 480; // of both photos, in the drawing's units
const GAP = 12;

const widthOf = (picture) => (HEIGHT * picture.width) / picture.height;
const image = (href, x, width) => svg("image", { href, x, width, height: HEIGHT, preserveAspectRatio: "none" });

/** The photo beside its best reference, with a line for each pair of keypoints that the geometric check kept. */
export function matchesCard({ answer, photo, reference, keypoints, matches }) {
  const left = widthOf(photo);
  const right = reference ? widthOf(reference) : 0;
  const onLeft = (x, y) => [x * left, y * HEIGHT];
  const onRight = (x, y) => [left + GAP + x * right, y * HEIGHT];
  const dot = ([cx, cy], kind) => svg("circle", { cx, cy, r: kind === "sent" ? 2.5 : 4, class: kind });

  function pair([x, y, u, v]) {
    const [[x1, y1], [x2, y2]] = [onLeft(x, y), onRight(u, v)];
    return svg(
      "g",
      { class: "pair" },
      svg("line", { x1, y1, x2, y2 }),
      dot([x1, y1], "matched"),
      dot([x2, y2], "matched"),
    );
  }

  function frame([x0, y0, x1, y1]) {
    const [[x, y], [width, height]] = [onLeft(x0, y0), onLeft(x1 - x0, y1 - y0)];
    return svg("rect", { x, y, width, height, rx: 6, class: "region" });
  }

  const matched = reference
    ? `, ${matches.length} matched in the best reference (green).`
    : ". There is no picture of the best reference to show.";
  const caption = keypoints.length
    ? `${count(keypoints.length, "keypoint")} sent (white)${matched}`
    : "This signature holds only the learned code, and no keypoints.";
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${reference ? left + GAP + right : left} ${HEIGHT}`,
      role: "img",
      "aria-label": caption,
      class: "drawing",
    },
    image(photo.url, 0, left),
    reference && image(reference.url, left + GAP, right),
    answer.match?.region && frame(answer.match.region),
    keypoints.map(([x, y]) => dot(onLeft(x, y), "sent")),
    // Many lines are drawn fainter, so that the photos stay visible.
    reference && svg("g", { "stroke-opacity": Math.min(0.8, 4 / Math.sqrt(matches.length)) }, matches.map(pair)),
  );
  return h(
    "section.card.stack",
    {},
    h("h2", {}, "Matched keypoints"),
    h("figure", {}, drawing, h("figcaption", {}, caption)),
  );
}

/** The photo under the regions of one grouping, which a slider picks. */
export function groupingsCard({ photo, groupings }) {
  if (!groupings.length) return null;
  const width = widthOf(photo);
  const regions = image(null, 0, width);
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "img",
      "aria-label": "The photo, with each region in a colour",
      class: "drawing",
    },
    image(photo.url, 0, width),
    regions,
  );
  const slider = h("input", { type: "range", min: 1, max: groupings.length, value: 1, oninput: pick });
  const [label, facts] = [h("span"), h("p")];

  function pick() {
    const grouping = groupings[slider.value - 1];
    regions.setAttribute("href", grouping.url);
    show(label, `Grouping ${slider.value} of ${groupings.length}`);
    show(
      facts,
      `${count(grouping.regions, "region")}, ${grouping.main} of them main, with ${count(grouping.keypoints, "keypoint")}.`,
    );
  }
  pick();

  const about =
    "A Hilbert curve through the photo is cut into segments. Each grouping keeps the regions with the most keypoints " +
    "as main ones (strong colours), and merges their neighbours on the curve into them. Dark parts belong to no region.";
  const controls = h("div.stack", {}, h("label.field", {}, label, slider), facts, h("p.muted", {}, about));
  return h("section.card.stack", {}, h("h2", {}, "Hilbert regions"), h("div.beside", {}, drawing, controls));
}
