// What depends on this server's address as phones see it: the pairing link and the posters.

import { h, show } from "../common/dom.js";
import { get } from "./api.js";
import { field } from "./dialogs.js";

/** A form for the address, and below it the warnings and `render(reply)` of what the route at `from` makes of it. */
export async function addressed(from, render) {
  let first = await get(from);
  const root = new URL(".", location.href);
  // Without a public URL, the server cannot know of a proxy's sub-path.
  if (first.server === root.origin && root.pathname !== "/") first = await get(from, { server: root });

  const content = (reply) => [reply.warnings.map((warning) => h("p.notice", {}, warning)), render(reply)];
  const result = h("div.stack", { "aria-live": "polite" }, content(first));
  const address = h("input", { type: "url", value: first.server, required: true });

  async function onsubmit(event) {
    event.preventDefault();
    const problem = (error) => h("p.problem", {}, error.message);
    show(result, await get(from, { server: address.value }).then(content, problem));
  }

  const label = "This server's address, as the phone sees it";
  return [h("form.inline", { onsubmit }, field(label, address), h("button", {}, "Update")), result];
}
