// Taking files from the user.

import { h } from "../common/dom.js";
import { toast } from "../common/toast.js";

/** The file, or all in the folder and below it but the hidden ones. */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, entries] = [entry.createReader(), []];
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length; batch = await next()) entries.push(...batch);
  const shown = entries.filter(({ name }) => !name.startsWith(".")).sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(shown.map(filesIn))).flat();
}

async function dropped({ items }) {
  const files = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
  });
  return (await Promise.all(files)).flat().filter(Boolean);
}

/** An area to drop files or folders on, which also opens the file dialog by click or keyboard. */
export function dropZone({ title, hint, multiple = false, receive }) {
  const input = h("input", { type: "file", accept: "image/*,.heic,.heif,.avif", multiple, onchange });
  const zone = h(
    "label.drop",
    { ondragover, ondragleave, ondrop },
    input,
    h("strong", {}, title),
    h("small", {}, hint),
  );
  function onchange() {
    if (input.files.length) receive([...input.files]);
    input.value = "";
  }
  function ondragover() {
    zone.classList.add("over");
  }
  function ondragleave() {
    zone.classList.remove("over");
  }
  function ondrop(event) {
    ondragleave();
    dropped(event.dataTransfer).then(
      (files) => files.length && receive(files),
      (error) => toast(error.message),
    );
  }
  return zone;
}

// A file dropped beside its target must not replace the console.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
