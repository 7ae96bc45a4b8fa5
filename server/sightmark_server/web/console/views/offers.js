// The photos that visitors have offered, to accept or decline.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { refresh } from "../address.js";
import { call } from "../api.js";
import { ask } from "../dialogs.js";
import { landmarkPicker } from "../fields.js";
import { said, time } from "../format.js";
import { listing } from "../listing.js";
import { offeredPicture } from "../thumbnails.js";
import { action, landmarkLink } from "../widgets.js";
import { cityPage } from "./city.js";
import { roughPlace } from "./log_parts.js";

function offerCard(city, offer) {
  const address = path`/v1/cities/${city.id}/offers/${offer.id}`;

  async function accept(json) {
    const photo = await call("POST", `${address}/accept`, { json });
    toast(said`The photo is added to ${photo.landmark_name}.`);
  }
  function choose() {
    const [picker, chosen] = landmarkPicker(city.id);
    const submit = async () => accept({ landmark: (await chosen()).id });
    return ask({ title: "What does it show?", fields: [picker], verb: "Accept", submit });
  }
  async function decline() {
    await call("DELETE", address);
    toast("The photo is deleted.");
  }

  // The next offer then takes this one's place, and must get neither a double click's second half nor the focus.
  function button(selector, label, work) {
    const element = action(selector, label, ({ detail }) => detail > 1 || work().finally(refresh));
    return Object.assign(element, { id: `${work.name}-${offer.id}` });
  }
  const agree = () => accept(json);
  const [label, json] = offer.landmark
    ? [said`Add to ${offer.landmark_name}`, { landmark: offer.landmark }]
    : ["Add as a new landmark", { name: offer.name }];
  const known = offer.landmark || offer.name;
  return h(
    "li.card.pictured.offer",
    {},
    offeredPicture(city.id, offer.id),
    h(
      "div",
      {},
      h("h2", { dir: "auto" }, offer.name || h("span.muted", {}, "No name given")),
      h("small", {}, time(offer.time), offer.position && [", near ", roughPlace(offer.position)]),
      offer.guess && h("small", {}, "Best guess ", landmarkLink(city.id, offer.guess, offer.guess_name)),
    ),
    h(
      "div.actions",
      {},
      known && button("button.filled", label, agree),
      button(known ? "button" : "button.filled", "Choose a landmark", choose),
      button("button.danger", "Decline", decline),
    ),
  );
}

function offersSwitch({ id, takes_offers }) {
  const turn = () => call("PATCH", path`/v1/cities/${id}`, { json: { takes_offers: !takes_offers } }).then(refresh);
  const about =
    "After a miss, a visitor of the guide or the app may give you the photo, with a name. It has no metadata, " +
    "and is neither searched nor shown until you accept it. Faces in it are not blurred.";
  return h(
    "section.card.row",
    {},
    h("div", {}, h("h2", {}, `Offers are ${takes_offers ? "on" : "off"}`), h("p.muted", {}, about)),
    takes_offers ? action("button", "Turn off", turn) : action("button.filled", "Turn on", turn),
  );
}

export const offersView = (id) =>
  cityPage(id, "Offers", async (city) => [
    offersSwitch(city),
    await listing({
      from: path`/v1/cities/${id}/offers`,
      key: "offers",
      list: h("ul.tiles.wide"),
      render: (offer) => offerCard(city, offer),
      empty: "No photos wait.",
      endless: true,
    }),
  ]);
