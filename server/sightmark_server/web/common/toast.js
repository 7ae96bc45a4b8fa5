// A passing message, which screen readers speak too.

import { show } from "./dom.js";

let toastTimer;

export function toast(message, seconds = 5) {
  const element = show(document.getElementById("toast"), message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show(element), 1000 * seconds);
}
