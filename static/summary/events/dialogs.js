// The dialogs that move an article, and that merge, split or rename an event.

import { openDialog } from "../../common/dialog.js";
import { h, setChildren } from "../../common/dom.js";
import { formatDateTime, t } from "../../common/i18n.js";
import { createIcon } from "../../common/icons.js";
import { pushUndo } from "../../common/notices.js";
import { createButton } from "../../common/render.js";
import { getArticleName } from "../components.js";
import { getArticleHeadline } from "../state/articles.js";
import { getEventTitle, moveArticles, searchEvents, updateEvent } from "../state/events.js";
import { getArticle, getEvent, store } from "../state/store.js";
import { createEventLabel, getEventName } from "./components.js";

const MIN_EVENTS_FOR_SEARCH = 6;

/** Move those of `articles` that still exist to the event `targetId`, or to a new one if it is null. */
export function moveWithUndo(articles, targetId, confirmation) {
  const existing = articles.map(({ id }) => getArticle(id)).filter(Boolean);
  if (existing.length > 0) pushUndo(confirmation, moveArticles(existing, targetId));
}

export function openMoveDialog(article) {
  const allowsNewEvent = getEvent(article.eventId).articles.length > 1;
  openEventPicker(t("move.title"), article.eventId, allowsNewEvent, (target) => {
    moveWithUndo(
      [article],
      target?.id ?? null,
      target ? t("move.done", { name: getEventName(target) }) : t("move.doneNew"),
    );
  });
}

export function openMergeDialog(event) {
  openEventPicker(t("merge.title"), event.id, false, (target) => {
    moveWithUndo(getEvent(event.id)?.articles ?? [], target.id, t("merge.done", { name: getEventName(target) }));
  });
}

/** Offer every event but `excludedId`. `onPick` gets the chosen event, or null for a new one. */
function openEventPicker(title, excludedId, allowsNewEvent, onPick) {
  const events = store.events.filter(({ id }) => id !== excludedId);
  const list = h("ul", { class: "plain-list event-list" });
  const createRow = (event, label) =>
    h(
      "li",
      {},
      h("button", { type: "button", class: "event-row", onclick: () => (dialog.close(), onPick(event)) }, label),
    );
  const renderRows = (query) =>
    setChildren(
      list,
      allowsNewEvent && createRow(null, h("b", {}, createIcon("add"), " ", t("move.new"))),
      searchEvents(events, query).map((event) => createRow(event, createEventLabel(event))),
    );
  const searchAttributes = {
    type: "search",
    class: "input",
    autofocus: true,
    placeholder: t("events.search"),
    "aria-label": t("events.search"),
  };
  const searchField =
    events.length >= MIN_EVENTS_FOR_SEARCH &&
    h("input", { ...searchAttributes, oninput: ({ target }) => renderRows(target.value) });
  renderRows("");
  const dialog = openDialog("picker", title, searchField, list);
}

export function openSplitDialog({ articles }) {
  const checkboxes = articles.map(() => h("input", { type: "checkbox" }));
  const getCheckedArticles = () => articles.filter((_, index) => checkboxes[index].checked);
  const rows = articles.map((article, index) => {
    const details = [article.source, article.published && formatDateTime(article.published)]
      .filter(Boolean)
      .join(" · ");
    const label = h(
      "span",
      {},
      h("b", { dir: "auto" }, getArticleHeadline(article) || getArticleName(article)),
      h("span", { class: "muted" }, details),
    );
    return h("li", {}, h("label", {}, checkboxes[index], label));
  });
  const form = openFormDialog(
    t("split.title"),
    t("split.submit"),
    [h("p", { class: "muted" }, t("split.hint")), h("ul", { class: "plain-list checklist" }, rows)],
    () => {
      moveWithUndo(getCheckedArticles(), null, t("split.done", { count: getCheckedArticles().length }));
    },
  );
  const validateForm = () =>
    (form.querySelector(".primary").disabled = [0, articles.length].includes(getCheckedArticles().length));
  form.addEventListener("change", validateForm);
  validateForm();
}

export function openRenameDialog(event) {
  const { label, input } = createTextField(t("rename.label"), getEventTitle(event));
  openFormDialog(t("rename"), t("article.save"), [label, h("p", { class: "muted" }, t("rename.hint"))], () => {
    if (getEvent(event.id)) updateEvent(event.id, { title: input.value.trim().toWellFormed() });
  });
}

/** Return `{label, input}` for a one-line field that takes the focus. */
export function createTextField(labelText, value) {
  const input = h("input", {
    class: "input",
    dir: "auto",
    value,
    maxlength: 300,
    autocomplete: "off",
    autofocus: true,
  });
  return { input, label: h("label", { class: "field" }, h("span", {}, labelText), input) };
}

/** Open a dialog with a form and return the form. The dialog closes unless `onSubmit()` resolves to false. */
export function openFormDialog(title, submitLabel, content, onSubmit) {
  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    if ((await onSubmit()) !== false) dialog.close();
    form.ariaBusy = null;
  }

  const buttons = h(
    "div",
    { class: "row" },
    createButton("push", () => dialog.close(), t("cancel")),
    h("button", { class: "button primary" }, submitLabel),
  );
  const form = h("form", { class: "dialog-form", onsubmit }, content, buttons);
  const dialog = openDialog("small", title, form);
  return form;
}
