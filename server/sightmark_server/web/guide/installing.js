// What lets the guide live on a home screen and open without a connection.

import { h, show } from "../common/dom.js";
import { GUIDE, addressOf } from "./address.js";
import { colour, words } from "./given.js";
import { button } from "./widgets.js";

/** Browsers allow it only over HTTPS with a certificate that they trust. */
export function startWorker() {
  const policy = { createScriptURL: () => "files/worker.js" };
  const script = (window.trustedTypes?.createPolicy("worker", policy) ?? policy).createScriptURL("");
  navigator.serviceWorker?.register(script, { scope: "./" }).catch(() => {});
}

/** The manifest is made here, since its start address holds the key and so must not be asked of the server. */
export function describeForHomeScreen(name) {
  const icon = { src: new URL("files/logo.png", GUIDE), sizes: "512x512", type: "image/png" };
  const manifest = {
    name,
    id: location.origin + location.pathname,
    start_url: addressOf(),
    scope: GUIDE,
    display: "standalone",
    background_color: colour,
    theme_color: colour,
    icons: ["any", "maskable"].map((purpose) => ({ ...icon, purpose })),
  };
  const href = `data:application/manifest+json,${encodeURIComponent(JSON.stringify(manifest))}`;
  document.head.append(
    h("link", { rel: "manifest", href }),
    h("meta", { name: "apple-mobile-web-app-title", content: name }),
  );
}

/** It shows where the browser offers to install. An iPhone has that in its share menu. */
export const installOffer = h("div.stack");
addEventListener("beforeinstallprompt", (offer) => {
  offer.preventDefault();
  const install = () => offer.prompt().finally(() => show(installOffer));
  show(installOffer, button("download", words.install, install));
});
