// What a search answered, and what to do when that is "not known".

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { cityAddress, landmarkAddress } from "../address.js";
import { get } from "../api.js";
import { ask } from "../dialogs.js";
import { landmarkPicker } from "../fields.js";
import { confidence, count, number, said } from "../format.js";
import { isOperator, signIn } from "../session.js";
import { thumbnail } from "../thumbnails.js";
import { upload } from "../uploads.js";
import { action, landmarkLink, nextSteps } from "../widgets.js";

export function verdictCard({ answer: { city, match, candidates, bytes }, city_name }, file) {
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
      match
        ? said`${confidence(match.confidence)} sure, in ${city_name}.`
        : said`No landmark in ${city_name} matches well enough.`,
    ),
    h("p.muted", {}, `A phone would send ${count(bytes, "byte")}, instead of the photo's ${number(file.size)}.`),
    others.length > 0 && h("p.muted", {}, match ? "Also considered: " : "Nearest: ", others),
  );
}

async function addToLandmark(id, file) {
  if (!(isOperator() || (await signIn()))) return;
  const city = await get(path`/v1/cities/${id}`);
  const [picker, chosen] = landmarkPicker(id);
  ask({
    title: said`Add ${file.name} to a landmark`,
    fields: [picker],
    verb: "Add photo",
    async submit() {
      const landmark = await chosen();
      location.hash = landmarkAddress(id, landmark.id);
      upload(city, landmark, [file]);
    },
  });
}

export function notKnownCard({ answer: { city, references }, city_name }, file, { hasOtherCities }) {
  const card = nextSteps(
    "What to do next",
    !references.length && [
      h("a", { href: cityAddress(city) }, said`${city_name}`),
      " has no photo that resembles it at all.",
    ],
    "If it shows a landmark, add it: the next photo from this side, in this light, will then have one to match.",
    "If it shows none, this answer is the right one.",
    hasOtherCities && "If it was taken in another city, choose that city above.",
  );
  card.append(
    h(
      "div.actions",
      {},
      action("button.filled", "Add this photo to a landmark", () => addToLandmark(city, file)),
    ),
  );
  return card;
}

export function referencesCard({ answer: { city, references }, landmark_names }) {
  const label = (id) => (id === null ? "Background" : landmarkLink(city, id, landmark_names[id] ?? id));
  const tile = ({ photo, landmark, score }) =>
    h("li.pictured", {}, thumbnail(city, photo), h("p", {}, label(landmark), h("small", {}, ` · ${score}`)));
  return (
    references.length > 0 &&
    h("section.card.stack", {}, h("h2", {}, "Best reference photos"), h("ol.tiles.small", {}, references.map(tile)))
  );
}
