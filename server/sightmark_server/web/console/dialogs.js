// Modal forms.

import { h, show } from "../common/dom.js";
import { toast } from "../common/toast.js";
import { staying } from "./leaving.js";

const SUBMITTED = "submitted";
let opened = 0;

/** A labelled control. `control` is an element, or the attributes of an <input>. */
export function field(label, control, hint) {
  const element = control instanceof Element ? control : h("input", { autocomplete: "off", ...control });
  return h("label.field", {}, h("span", {}, label), element, hint && h("small", {}, hint));
}

/**
 * Shows a form, and resolves to whether it was submitted. `submit` gets the trimmed values by name.
 * If it throws or gives false, the form stays open with everything that was typed.
 * While it runs the form cannot be cancelled, since the server would go on all the same.
 */
export function ask({ title, text, fields = [], verb, danger = false, submit }) {
  const heading = h("h2", { id: `dialog-${++opened}` }, title);
  const problem = h("p.problem", { role: "alert" });
  const waiting = h("p.muted.waiting", { hidden: true }, "This is under way, and can no longer be cancelled.");
  const confirm = h(danger ? "button.danger.filled" : "button.filled", {}, verb);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const actions = h("div.actions", {}, cancel, confirm);
  const form = h("form", { onsubmit }, heading, text && h("p", {}, text), fields, problem, waiting, actions);
  const oncancel = (event) => confirm.ariaBusy && event.preventDefault();
  const dialog = h("dialog", { "aria-labelledby": heading.id, oncancel }, form);

  function setBusy(busy) {
    confirm.ariaBusy = busy ? "true" : null;
    cancel.disabled = busy;
    waiting.hidden = !busy;
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
    show(problem);
    setBusy(true);
    try {
      if ((await staying(() => submit(values))) !== false) dialog.close(SUBMITTED);
    } catch (error) {
      if (dialog.isConnected) show(problem, error.message);
      else toast(error.message);
    } finally {
      setBusy(false);
    }
  }

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      if (confirm.ariaBusy && !dialog.returnValue) return dialog.showModal(); // a second Escape cannot be refused
      dialog.remove();
      resolve(dialog.returnValue === SUBMITTED);
    });
  });
}

/** For when the page behind them goes. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close("left");
}
