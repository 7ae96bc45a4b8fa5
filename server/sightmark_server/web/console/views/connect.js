// The pairing link that sets up the phone app.

import { h, show } from "../../common/dom.js";
import { get } from "../api.js";
import { field } from "../dialogs.js";

const card = (pairing) => [
  pairing.warnings.map((warning) => h("p.notice", {}, warning)),
  h(
    "div.card.pairing",
    {},
    h("img", { src: pairing.qr, alt: "The pairing link as a QR code" }),
    h(
      "div.stack",
      {},
      h("h2", {}, "Scan this with the phone's camera"),
      h(
        "p",
        {},
        "Or paste the link into the app's first screen. It holds the address and the search key, if there is one, and never your token.",
      ),
      h("pre", {}, pairing.link),
    ),
  ),
];

export async function connectView() {
  const first = await get("/v1/pairing");
  const result = h("div.stack", { "aria-live": "polite" }, card(first));
  const address = h("input", { type: "url", value: first.server, required: true });

  async function onsubmit(event) {
    event.preventDefault();
    const problem = (error) => h("p.problem", {}, error.message);
    show(result, await get("/v1/pairing", { server: address.value }).then(card, problem));
  }

  const form = h(
    "form.inline",
    { onsubmit },
    field("This server's address, as the phone sees it", address),
    h("button", {}, "Update"),
  );
  return { title: "Connect", content: [h("h1", {}, "Connect a phone"), form, result] };
}
