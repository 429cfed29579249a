// A progress bar with its label and a Cancel button.

import { h, setText } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { createButton } from "../common/render.js";

/** Return `{element, render}`. `render({label, progress})` shows the row, and `render(null)` hides it. */
export function createProgressRow(onCancel) {
  const [labelText, bar, cancelButton] = [h("span"), h("progress"), createButton("small", onCancel)];
  const element = h("div", { class: "waiting", hidden: true }, h("label", {}, labelText, bar), cancelButton);

  function render(status) {
    element.hidden = !status;
    if (!status) return;
    setText(labelText, status.label);
    setText(cancelButton, t("cancel"));
    if (status.progress) bar.value = status.progress;
    else bar.removeAttribute("value");
  }

  return { element, render };
}
