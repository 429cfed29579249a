// The form for an article's text, title, source and time. It edits a draft, which survives a reload.

import { getToday } from "../../common/dates.js";
import { h } from "../../common/dom.js";
import { t, translateElements } from "../../common/i18n.js";
import { pushUndo } from "../../common/notices.js";
import { setValue } from "../../common/render.js";
import { discardDraft, getDraftChanges, saveDraft, updateDraft } from "../state/articles.js";
import { getArticle } from "../state/store.js";

const FIELD_NAMES = ["title", "source", "date", "time", "text"];

export const saveEditor = (id) => closeEditor(id, saveDraft, "article.saved");

/** Close the form with `applyAction(id)`, which can be undone if the draft differs from the article. */
function closeEditor(id, applyAction, confirmationKey) {
  const hasChanges = Object.keys(getDraftChanges(getArticle(id))).length > 0;
  const revert = applyAction(id);
  if (hasChanges) pushUndo(t(confirmationKey), revert);
}

export function createArticleEditor(id) {
  const createField = (name, tag, attributes) =>
    h(
      "label",
      { class: `field ${name}` },
      h("span", { "data-t": `field.${name}` }),
      h(tag, { name, class: "input", ...attributes }),
    );
  const lineAttributes = { dir: "auto", maxlength: 2000, autocomplete: "off" };
  const cancelEditing = () => closeEditor(id, discardDraft, "article.discarded");
  const element = h(
    "form",
    { class: "editor", novalidate: true, oninput, onsubmit, onkeydown },
    createField("title", "input", lineAttributes),
    createField("source", "input", lineAttributes),
    createField("date", "input", { type: "date", max: "9999-12-31" }),
    createField("time", "input", { type: "time" }),
    // Some browsers check spelling on their vendor's servers.
    createField("text", "textarea", { dir: "auto", rows: 12, spellcheck: "false" }),
    h("button", { class: "button primary", "data-t": "article.save" }),
    h("button", { type: "button", class: "button", "data-t": "cancel", onclick: cancelEditing }),
  );

  function oninput({ target: { name, value } }) {
    const needsDate = name === "time" && value && !getArticle(id).draft.date;
    updateDraft(id, { [name]: value, ...(needsDate && { date: getToday() }) });
  }

  function onsubmit(event) {
    event.preventDefault();
    saveEditor(id);
  }

  function onkeydown({ key, ctrlKey, metaKey, isComposing }) {
    if (key === "Escape" && !isComposing) cancelEditing();
    else if (key === "Enter" && (ctrlKey || metaKey)) saveEditor(id);
  }

  function render(draft) {
    for (const name of FIELD_NAMES) setValue(element.elements[name], draft[name]);
  }

  return { element: translateElements(element), render };
}
