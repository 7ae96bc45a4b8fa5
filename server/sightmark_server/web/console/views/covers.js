// Choosing the photo that a landmark is shown by.

import { h, show } from "../../common/dom.js";
import { call, get } from "../api.js";
import { action } from "../widgets.js";

/** Keeps the controls of all the photos of `landmark`, which lies at `address`, in step. */
export function covers(address, landmark) {
  const drawers = [];
  function follow(now) {
    landmark = now;
    for (const draw of drawers) draw();
  }

  /** A photo's button, and the note that it is the cover. */
  function controls(photo) {
    const chosen = () => landmark.cover_chosen && landmark.cover === photo.id;
    const mark = h("small.photo-note");
    const button = action("button.whole-row", "", async () => {
      follow(await call("PATCH", address, { json: { cover: chosen() ? null : photo.id } }));
    });
    function draw() {
      show(mark, chosen() ? "Cover" : "Cover, until you choose").hidden = landmark.cover !== photo.id;
      show(button, chosen() ? "Unset cover" : "Make cover").ariaLabel = `${button.textContent} ${photo.name}`;
    }
    drawers.push(draw);
    draw();
    return [button, mark];
  }

  return { controls, reload: async () => follow(await get(address, { translations: true })) };
}
