// The pairing link that sets up the phone app.

import { h } from "../../common/dom.js";
import { addressed } from "./reach.js";

const card = (pairing) =>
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
      h("p.muted", {}, "Visitors need no app: each city has a poster that leads to its web guide."),
    ),
  );

export async function connectView() {
  return { title: "Connect", content: [h("h1", {}, "Connect a phone"), await addressed("/v1/pairing", card)] };
}
