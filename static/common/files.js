// Getting files from the user, by drop or by picker.

import { h } from "./dom.js";
import { t } from "./i18n.js";

/** Call `onFiles(files)` when files are dropped anywhere on the page. */
export function onFileDrop(onFiles) {
  const overlay = h("div", { class: "drop-target" });
  // dragenter on a child fires before dragleave on its parent, so the depth is 0 only outside the window.
  let depth = 0;
  const addDragListener = (type, listener) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      listener?.(event);
      overlay.textContent = t("import.drop");
      if (depth <= 0) overlay.remove();
      else if (!overlay.isConnected) document.body.append(overlay);
    });
  addDragListener("dragover");
  addDragListener("dragenter", () => depth++);
  addDragListener("dragleave", () => (depth = Math.max(0, depth - 1)));
  addDragListener("drop", (event) => {
    depth = 0;
    onFiles([...event.dataTransfer.files]);
  });
}

/** Open the file picker and call `onFiles(files)`. It has no filter: the server detects formats by content. */
export function pickFiles(onFiles) {
  const input = h("input", { type: "file", multiple: true, onchange: () => onFiles([...input.files]) });
  input.click();
}
