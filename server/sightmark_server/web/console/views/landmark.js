// One landmark: its details, translations and photos.

import { h } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { call, get } from "../api.js";
import { ask, field } from "../dialogs.js";
import { count, position } from "../format.js";
import { changed, positionField, refresh } from "../widgets.js";
import { covers } from "./covers.js";
import { gallery } from "./photos.js";
import { textIn, translations } from "./translations.js";

const fieldsOf = (landmark) => [
  field("Name", { name: "name", value: landmark.name, required: true, dir: "auto" }),
  field("Description", h("textarea", { name: "description", rows: 4, dir: "auto" }, landmark.description)),
  field("Link", { name: "link", type: "url", value: landmark.link, placeholder: "https://" }),
  positionField("Position", "position", landmark.position, "Latitude, longitude. If empty, it comes from the photos."),
];

function edits(values, landmark) {
  const json = changed(values, { ...landmark, position: position(landmark.position) });
  for (const name of ["link", "position"]) if (json[name] === "") json[name] = null;
  return json;
}

export function addLandmark(city) {
  ask({
    title: "Add a landmark",
    fields: fieldsOf({}),
    verb: "Add landmark",
    async submit(values) {
      const json = { id: values.name, ...edits(values, {}) };
      const landmark = await call("POST", path`/v1/cities/${city.id}/landmarks`, { json });
      location.hash = path`#/cities/${city.id}/landmarks/${landmark.id}`;
    },
  });
}

export async function landmarkView(cityId, id) {
  const address = path`/v1/cities/${cityId}/landmarks/${id}`;
  const city = await get(path`/v1/cities/${cityId}`);
  const landmark = await get(address, { translations: true });

  const edit = () =>
    ask({
      title: "Edit landmark",
      fields: fieldsOf(landmark),
      verb: "Save",
      async submit(values) {
        await call("PATCH", address, { json: edits(values, landmark) });
        refresh();
      },
    });

  const remove = () =>
    ask({
      title: `Delete ${landmark.name}?`,
      text: `The landmark and its ${count(landmark.photos, "photo")} go for good.`,
      verb: "Delete landmark",
      danger: true,
      async submit() {
        await call("DELETE", address);
        toast(`${landmark.name} is deleted.`);
        location.hash = path`#/cities/${cityId}`;
      },
    });

  const content = [
    h("p", {}, h("a", { href: path`#/cities/${cityId}` }, `← ${city.name}`)),
    h(
      "div.row",
      {},
      h(
        "div",
        {},
        h("h1", textIn(landmark.name_language), landmark.name),
        h("p.muted", {}, `${id} · ${position(landmark.position) || "no position"}`),
      ),
      h(
        "div.actions",
        {},
        h("button", { onclick: edit }, "Edit landmark"),
        h("button.danger", { onclick: remove }, "Delete landmark"),
      ),
    ),
    landmark.description ? h("p.prose", textIn(landmark.description_language), landmark.description) : null,
    /^https?:\/\//i.test(landmark.link) &&
      h("p", {}, h("a", { href: landmark.link, target: "_blank", rel: "noreferrer" }, landmark.link)),
    translations(city, address, landmark),
    h("h2", {}, "Photos"),
    await gallery(city, id, covers(address, landmark)),
  ];
  return { title: landmark.name, content };
}
