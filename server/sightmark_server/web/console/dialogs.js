// Modal forms.

import { h, show } from "../common/dom.js";

/** A labelled control. `control` is an element, or the attributes of an <input>. */
export function field(label, control, hint) {
  const element = control instanceof Element ? control : h("input", { autocomplete: "off", ...control });
  return h("label.field", {}, h("span", {}, label), element, hint && h("small", {}, hint));
}

/**
 * Shows a form, and resolves to whether it was submitted. `submit` gets the trimmed values by name.
 * If it throws, the form stays open with the message and everything that was typed.
 */
export function ask({ title, text, fields = [], verb, danger = false, submit }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h(danger ? "button.danger.filled" : "button.filled", {}, verb);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = h("form", { onsubmit }, h("h2", {}, title), text && h("p", {}, text), fields, problem);
  const dialog = h("dialog", { "aria-label": title }, form);
  form.append(h("div.actions", {}, cancel, confirm));

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    try {
      await submit(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()])));
      dialog.close("submitted");
    } catch (error) {
      show(problem, error.message);
    } finally {
      confirm.ariaBusy = null;
    }
  }

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "submitted");
    });
  });
}
