// The list of the current event's edits, where each can be removed.

import { getElement, h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { pushUndo } from "../../common/notices.js";
import { createBadge, createIconButton, createRenderer, ignoreDoubleClick } from "../../common/render.js";
import { saveArticles, updateArticle } from "../state/articles.js";
import { getCurrentArticles } from "../state/store.js";

const getEditedArticles = () => getCurrentArticles().filter(({ edits }) => edits.length > 0);

export function initEditList() {
  const renderRows = createRenderer(getElement("edit-list"));
  getElement("reset-edits").addEventListener("click", () => {
    pushUndo(t("edits.wereReset"), saveArticles(getEditedArticles().map((article) => ({ ...article, edits: [] }))));
    getElement("summary-title").focus();
  });

  return () => {
    const articles = getEditedArticles();
    getElement("edits").hidden = articles.length === 0;
    renderRows(articles, () => articles.map((article) => article.edits.map((edit) => createEditRow(article, edit))));
  };
}

function createEditRow({ id, edits }, edit) {
  function removeEdit() {
    updateArticle(id, { edits: edits.filter((other) => other !== edit) });
    (getElement("edit-list").querySelector("button") ?? getElement("summary-title")).focus();
  }

  return h(
    "li",
    { class: edit.kind },
    createBadge(t(`edits.${edit.kind}`)),
    h("span", { class: "edit-text", dir: "auto" }, edit.text),
    createIconButton("undo", "edits.remove", ignoreDoubleClick(removeEdit)),
  );
}
