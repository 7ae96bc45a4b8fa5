// What depends on this server's address as phones see it: the pairing link and the posters.

import { h, show } from "../../common/dom.js";
import { viewState } from "../address.js";
import { get } from "../api.js";
import { field } from "../dialogs.js";

/** A form for the address, and below it the warnings and `render(reply)` of what the route at `from` makes of it. */
export async function addressed(from, render) {
  const state = viewState();
  const address = h("input", { type: "url", value: state.get("server"), required: true, dir: "ltr", oninput });
  const result = h("div.stack", { "aria-live": "polite" });

  async function update() {
    const typed = address.value;
    try {
      const reply = await get(from, { server: typed });
      if (address.value !== typed) return;
      address.value = reply.server;
      show(
        result,
        reply.warnings.map((warning) => h("p.notice", {}, warning)),
        render(reply),
      );
    } catch (error) {
      if (error.status === 401) throw error;
      show(result, h("p.problem", {}, error.message));
    }
  }

  function oninput() {
    show(result, h("p.muted", {}, "Press Update for this address's code."));
  }

  function onsubmit(event) {
    event.preventDefault();
    state.set({ server: address.value });
    update().catch(() => null); // the user is signed out, and this view is gone
  }

  await update();
  const label = "This server's address, as the phone sees it";
  return [h("form.inline", { onsubmit }, field(label, address), h("button", {}, "Update")), result];
}
