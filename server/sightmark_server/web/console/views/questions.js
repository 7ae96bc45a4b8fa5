// What cities and landmarks are asked alike: before one takes a name that is in use, and before it is deleted.

import { h, show } from "../../common/dom.js";
import { get, getItems } from "../api.js";
import { ask } from "../dialogs.js";
import { count, said, sameName } from "../format.js";

const RECOUNT_MS = 1000;

/** Whether `name` is free among those listed under `key` at `from`, or the user wants it all the same. */
export async function mayTakeName(name, { kind, from, key, own, addressOf }) {
  if (name === undefined) return true;
  const { items } = await getItems({ from, key, query: { q: [...name].slice(0, 200).join("") } });
  const namesakes = items.filter((each) => each.id !== own && sameName(each.name, name));
  const link = (each) =>
    h("a", { href: addressOf(each.id) }, said`Open ${each.name}, with ${count(each.photos, "photo")}`);
  return (
    !namesakes.length ||
    ask({
      title: said`There is already a ${kind} named ${namesakes[0].name}`,
      text: "If it is the same place, use that one. Two would compete for the same photos, and neither might be named.",
      fields: namesakes.map(link),
      verb: "Keep both",
      submit() {},
    })
  );
}

/**
 * Asks before deleting what lies at `address`, in the dialog that `describe(record)` gives.
 * Photos may be arriving from another tab, so its `loss(record)` is told ever afresh.
 */
export async function askToDelete(address, describe) {
  const record = await get(address);
  const { loss, ...dialog } = describe(record);
  const text = h("span", { role: "status" }, loss(record));
  const recount = (now) => loss(now) === text.textContent || show(text, loss(now));
  const timer = setInterval(() => get(address).then(recount, () => null), RECOUNT_MS); // deleting will tell the fault
  await ask({ title: said`Delete ${record.name}?`, text, danger: true, ...dialog });
  clearInterval(timer);
}
