// The form for a story's query and method.

import { h } from "../common/dom.js";
import { translateElements } from "../common/i18n.js";

const METHODS = ["perex", "thesis"];

/** `onSave({query, method})` is awaited, so that a double click submits once. A truthy result resets the form. */
export function createSettingsForm({ query = "", method = "perex" }, submitLabelKey, onSave) {
  const createMethodOption = (value) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "method", value, checked: value === method }),
      h("b", { "data-t": `method.${value}` }),
      h("span", { class: "muted", "data-t": `method.${value}.hint` }),
    );
  const queryAttributes = { name: "query", class: "input", dir: "auto", required: true, maxlength: 2000, autocomplete: "off" };
  const form = h(
    "form",
    { class: "settings", onsubmit },
    h(
      "label",
      { class: "field" },
      h("span", { "data-t": "query" }),
      h("input", { ...queryAttributes, value: query, autofocus: Boolean(query), "data-t-placeholder": "query.hint" }),
    ),
    h("fieldset", {}, h("legend", { class: "visually-hidden", "data-t": "method" }), METHODS.map(createMethodOption)),
    h("button", { class: "button primary", "data-t": submitLabelKey }),
  );

  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    if (await onSave(Object.fromEntries(new FormData(form)))) form.reset();
    form.ariaBusy = null;
  }

  return translateElements(form);
}
