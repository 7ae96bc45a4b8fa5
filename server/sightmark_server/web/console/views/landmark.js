// One landmark: its details and translations, and for the operator its photos.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { cityAddress, landmarkAddress, refresh } from "../address.js";
import { call, get } from "../api.js";
import { ask, field } from "../dialogs.js";
import { changed, nameField, positionField } from "../fields.js";
import { count, position, said } from "../format.js";
import { isOperator, signIn } from "../session.js";
import { thumbnail } from "../thumbnails.js";
import { action } from "../widgets.js";
import { gallery, uploadZone } from "./photos.js";
import { askToDelete, mayTakeName } from "./questions.js";
import { textIn, translations } from "./translations.js";

const fieldsOf = (landmark) => [
  nameField(landmark),
  field("Description", h("textarea", { name: "description", rows: 4, dir: "auto" }, landmark.description)),
  field("Link", { name: "link", type: "url", value: landmark.link, placeholder: "https://" }),
  positionField("Position", "position", landmark.position, "Latitude, longitude. If empty, it comes from the photos."),
];

/** What the form changes, or null if the user thinks better of its name. */
async function edits(city, landmark, values) {
  const json = changed(values, { ...landmark, position: position(landmark.position) });
  for (const name of ["link", "position"]) if (json[name] === "") json[name] = null;
  const among = { from: path`/v1/cities/${city.id}/landmarks`, key: "landmarks", own: landmark.id };
  const addressOf = (id) => landmarkAddress(city.id, id);
  return (await mayTakeName(json.name, { kind: "landmark", ...among, addressOf })) ? json : null;
}

export async function addLandmark(city) {
  if (!(isOperator() || (await signIn()))) return;
  ask({
    title: "Add a landmark",
    fields: fieldsOf({}),
    verb: "Add landmark",
    async submit(values) {
      const json = await edits(city, {}, values);
      if (!json) return false;
      const landmark = await call("POST", path`/v1/cities/${city.id}/landmarks`, { json });
      location.hash = landmarkAddress(city.id, landmark.id);
    },
  });
}

async function editLandmark(city, address) {
  const landmark = await get(address);
  ask({
    title: "Edit landmark",
    fields: fieldsOf(landmark),
    verb: "Save",
    async submit(values) {
      const json = await edits(city, landmark, values);
      if (!json) return false;
      await call("PATCH", address, { json });
      refresh();
    },
  });
}

const deleteLandmark = (city, address) =>
  askToDelete(address, (landmark) => ({
    loss: (now) => `The landmark and its ${count(now.photos, "photo")} go for good.`,
    verb: "Delete landmark",
    async submit() {
      await call("DELETE", address);
      toast(said`${landmark.name} is deleted.`);
      location.replace(cityAddress(city.id));
    },
  }));

const forVisitors = (city, landmark) => [
  landmark.cover && h("div.cover.pictured", {}, thumbnail(city.id, landmark.cover)),
  h("div.actions", {}, h("button", { onclick: signIn }, "Sign in to edit it")),
];

const forOperator = async (city, landmark, address) => [
  translations(city, address, landmark),
  h("h2", {}, "Photos"),
  uploadZone(city, landmark),
  await gallery(city, { landmark, empty: "No photos yet. It can be recognised as soon as it has one." }),
];

export async function landmarkView(cityId, id) {
  const address = path`/v1/cities/${cityId}/landmarks/${id}`;
  const [city, landmark] = await Promise.all([get(path`/v1/cities/${cityId}`), get(address, { translations: true })]);
  const facts = `${count(landmark.photos, "photo")} · ${position(landmark.position) || "no position"}`;
  const title = h("h1", {}, h("bdi", { lang: landmark.name_language }, landmark.name));
  const actions = h(
    "div.actions",
    {},
    action("button", "Edit landmark", () => editLandmark(city, address)),
    action("button.danger", "Delete landmark", () => deleteLandmark(city, address)),
  );
  const content = [
    h("p", {}, h("a", { href: cityAddress(city.id) }, said`← ${city.name}`)),
    h("div.row", {}, h("div", {}, title, h("p.muted", {}, facts)), isOperator() && actions),
    landmark.description ? h("p.prose", textIn(landmark.description_language), landmark.description) : null,
    /^https?:\/\//i.test(landmark.link) &&
      h("p", {}, h("a", { href: landmark.link, target: "_blank", rel: "noreferrer" }, landmark.link)),
    isOperator() ? await forOperator(city, landmark, address) : forVisitors(city, landmark),
  ];
  return { title: landmark.name, content };
}
