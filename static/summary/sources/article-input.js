// The form that adds articles, and the paste and drop handlers of the whole page.

import { createImportList, readPasteEvent, submitOnEnter } from "../../common/article-input.js";
import { getElement } from "../../common/dom.js";
import { onFileDrop, pickFiles } from "../../common/files.js";
import { getLanguage, t } from "../../common/i18n.js";
import { setValue } from "../../common/render.js";
import { trackAddition } from "../events/grouping-status.js";
import { addExample, addFiles, addText, importQueue } from "../state/imports.js";
import { store, updateSettings } from "../state/store.js";

// More than one keystroke or word suggestion inserts.
const MIN_PASTE_CHARACTERS = 40;

export function initArticleInput() {
  const [form, textarea] = [getElement("article-form"), getElement("paste")];
  const renderImports = createImportList(getElement("imports"));

  function submitText() {
    importText(textarea.value);
    updateSettings({ draft: "" });
  }

  textarea.addEventListener("input", (event) => {
    const isPaste = event.inputType?.startsWith("insertFrom") || textarea.value.length > MIN_PASTE_CHARACTERS;
    if (isPaste && !store.draft.trim() && !event.isComposing) submitText();
    else updateSettings({ draft: textarea.value });
  });
  submitOnEnter(textarea);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitText();
    textarea.focus();
  });
  document.addEventListener("paste", onPaste);
  getElement("pick").addEventListener("click", () => pickFiles(importFiles));
  onFileDrop(importFiles);
  for (const button of document.querySelectorAll("[data-example]")) {
    button.addEventListener("click", () => {
      trackAddition();
      addExample(button.dataset.example.replace("{lang}", getLanguage()), t("example"));
    });
  }

  return () => {
    // With several events, an article is added to the day's work and not to the event on show.
    moveForm(form, getElement(store.events.length > 1 ? "sidebar-input" : "sources-input"));
    setValue(textarea, store.draft);
    const placeholderKey = ["paste.first", "paste.more"][store.events.length] ?? "paste.short";
    textarea.placeholder = t(placeholderKey);
    getElement("add").hidden = !store.draft.trim();
    renderImports(importQueue);
  };
}

function moveForm(form, container) {
  if (form.parentElement === container) return;
  const focused = form.contains(document.activeElement) && document.activeElement;
  container.append(form);
  if (focused) focused.focus({ preventScroll: true });
}

function importText(text) {
  trackAddition();
  addText(text);
}

function importFiles(files) {
  trackAddition();
  addFiles(files);
}

/** Handles a paste anywhere but in a field that is being typed in. A long text never enters the textarea's layout. */
function onPaste(event) {
  const isEmptyTextarea = event.target === getElement("paste") && !store.draft.trim();
  const isField = event.target.matches?.("textarea, input:not([type=radio], [type=range], [type=checkbox])");
  if ((isField && !isEmptyTextarea) || document.querySelector("dialog")) return;
  event.preventDefault();
  const { text, files } = readPasteEvent(event);
  if (files.length > 0) importFiles(files);
  else importText(text);
}
