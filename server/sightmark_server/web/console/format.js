// Values as people read and type them.

import { h } from "../common/dom.js";

export const number = (value) => value.toLocaleString("en");

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

/** Rounding never turns a probability into a certainty. */
export const confidence = (probability) => percent(Math.min(probability, 0.99));

export const time = (iso) => new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const position = (at) => (at ? `${+at.lat.toFixed(6)}, ${+at.lon.toFixed(6)}` : "");

/** Without the folder that it was imported from, which bears the name of another day. */
export const photoName = ({ id, name }) => name.split("/").pop() || `Photo ${id}`;

export const sameName = (one, other) => one.localeCompare(other, "en", { sensitivity: "base" }) === 0;

/** A sentence with names in it: said`Delete ${name}?`. Each is set apart, so that an Arabic one reorders nothing else. */
export const said = (parts, ...values) =>
  parts.map((part, index) => [part, index < values.length && h("bdi", {}, values[index])]);
