// Modal dialogs.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { createButton, createIconButton, focusByKey } from "./render.js";

let dialogCount = 0;

/** Show and return a modal dialog, which is removed from the document when it closes. */
export function openDialog(className, title, ...children) {
  const titleId = `dialog-${++dialogCount}`;
  const openerKey = document.activeElement.dataset.key;
  const closeButton = createIconButton("close", "close", () => dialog.close());
  const header = h("header", {}, h("h2", { id: titleId, dir: "auto" }, title), closeButton);
  const onclose = () => {
    dialog.remove();
    if (openerKey) focusByKey(openerKey);
  };
  const attributes = { class: `dialog ${className}`, closedby: "any", "aria-labelledby": titleId, onclose };
  const dialog = h("dialog", attributes, header, children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** Ask for confirmation of a deletion that can't be undone, and call `onConfirm` if it is given. */
export function confirmDeletion(title, warning, onConfirm) {
  const cancelButton = Object.assign(
    createButton("push", () => dialog.close(), t("cancel")),
    { autofocus: true },
  );
  const deleteButton = createButton("primary", () => (dialog.close(), onConfirm()), t("delete"));
  const dialog = openDialog(
    "small",
    title,
    h("p", {}, warning),
    h("div", { class: "row" }, cancelButton, deleteButton),
  );
}
