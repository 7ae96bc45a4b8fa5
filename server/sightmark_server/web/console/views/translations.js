// A landmark's name and description in other languages.

import { h } from "../../common/dom.js";
import { refresh } from "../address.js";
import { call } from "../api.js";
import { ask, field } from "../dialogs.js";
import { changed } from "../fields.js";

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

/** The attributes of an element that holds text in this language, which may be null. */
export const textIn = (language) => ({ lang: language, dir: "auto" });

export const languageField = (label, attributes) =>
  field(label, { name: "language", ...attributes }, "A code such as en, ja or pt-BR.");

/** Sets what is given of `name` and `description`. An empty one is removed. */
async function save(address, language, { name, description }) {
  const json = { names: { [language]: name }, descriptions: { [language]: description } };
  await call("PATCH", address, { json }); // JSON leaves out what is undefined
  refresh();
}

function edit(address, tag, texts) {
  ask({
    title: tag ? `Edit the ${LANGUAGES.of(tag)} text` : "Add a translation",
    text: "Where a field is empty, visitors get the default text.",
    fields: [
      !tag && languageField("Language", { required: true }),
      field("Name", { name: "name", value: texts.name, ...textIn(tag) }),
      field("Description", h("textarea", { name: "description", rows: 4, ...textIn(tag) }, texts.description)),
    ],
    verb: "Save",
    async submit({ language = tag, ...values }) {
      if (!(tag || values.name || values.description)) throw new Error("Give a name, a description or both.");
      await save(address, language, changed(values, texts));
    },
  });
}

function remove(address, tag) {
  ask({
    title: `Remove the ${LANGUAGES.of(tag)} text?`,
    verb: "Remove translation",
    danger: true,
    submit: () => save(address, tag, { name: "", description: "" }),
  });
}

function card(address, tag, texts) {
  const language = LANGUAGES.of(tag);
  return h(
    "li.card.stack",
    {},
    h("small", {}, `${language} · ${tag}`),
    texts.name && h("h3", textIn(tag), texts.name),
    texts.description && h("p.prose", textIn(tag), texts.description),
    h(
      "div.actions",
      {},
      h("button", { onclick: () => edit(address, tag, texts), "aria-label": `Edit ${language}` }, "Edit"),
      h("button.danger", { onclick: () => remove(address, tag), "aria-label": `Remove ${language}` }, "Remove"),
    ),
  );
}

export function translations(city, address, { names, descriptions }) {
  const tags = Object.keys({ ...names, ...descriptions }).sort();
  const cards = tags.map((tag) => card(address, tag, { name: names[tag], description: descriptions[tag] }));
  const add = h("button", { onclick: () => edit(address, null, {}) }, "Add a translation");
  const advice = "State the default text's language under “Edit city”, or visitors who read it may get a translation.";
  return [
    h("div.row", {}, h("h2", {}, "Translations"), add),
    tags.length > 0 && [!city.language && h("p.muted", {}, advice), h("ul.tiles.wide", {}, cards)],
  ];
}
