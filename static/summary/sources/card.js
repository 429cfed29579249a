// One article: its heading, and either its marked text or its form.

import { createLink, getElement, h, setText } from "../../common/dom.js";
import { describeError } from "../../common/errors.js";
import { formatDateTime, t } from "../../common/i18n.js";
import { createNotice, pushUndo } from "../../common/notices.js";
import { createBadge, createIconButton, createRenderer, ignoreDoubleClick } from "../../common/render.js";
import { getArticleName } from "../components.js";
import { openMoveDialog } from "../events/dialogs.js";
import { getArticleNumber, openDraft, removeArticles } from "../state/articles.js";
import { withViewRestore } from "../state/events.js";
import { primary } from "../state/results.js";
import { getArticle, store } from "../state/store.js";
import { createArticleEditor, saveEditor } from "./editor.js";
import { createMarkedText } from "./marked-text.js";

/** `onCollapseChange` is called when the card is collapsed or expanded. */
export function createArticleCard(id, onCollapseChange) {
  const numberChip = h("span", { class: "chip", "aria-hidden": "true" });
  const titleButton = h("button", {
    type: "button",
    dir: "auto",
    "aria-expanded": "true",
    onclick: () => setCollapsed(!isCollapsed()),
  });
  const details = h("p", { class: "row origin" });
  const selectedBadge = h("span", { class: "badge selected-count" });
  const warnings = h("div", { class: "article-warnings" });
  const markedText = createMarkedText();
  const editButton = createIconButton("edit", "article.edit", () => (editor ? saveEditor(id) : openEditor("text")));
  const moveButton = createIconButton("move", "article.move", () => openMoveDialog(getArticle(id)));
  const removeButton = createIconButton("close", "article.remove", ignoreDoubleClick(removeArticle));
  const heading = h("div", { class: "article-heading" }, numberChip, h("h3", {}, titleButton), details);
  const header = h("header", {}, heading, editButton, moveButton, removeButton);
  const element = h("article", { class: "article" }, header, warnings, markedText.element);
  const [renderDetails, renderWarnings] = [details, warnings].map(createRenderer);
  let editor = null;

  const isCollapsed = () => titleButton.ariaExpanded === "false";

  function setCollapsed(shouldCollapse) {
    titleButton.ariaExpanded = !shouldCollapse;
    element.classList.toggle("collapsed", shouldCollapse);
    onCollapseChange();
  }

  function openEditor(fieldName) {
    setCollapsed(false);
    if (!editor) openDraft(id);
    editor.element.elements[fieldName].focus();
  }

  function removeArticle() {
    const article = getArticle(id);
    pushUndo(
      t("article.removed", { name: getArticleName(article) }),
      withViewRestore(() => removeArticles([article])),
    );
    getElement("sources-title").focus({ preventScroll: true });
  }

  function renderEditor({ draft }) {
    if (draft && !editor) element.append((editor = createArticleEditor(id)).element);
    if (!draft && editor) {
      if (editor.element.contains(document.activeElement)) editButton.focus();
      editor.element.remove();
      editor = null;
    }
    markedText.element.hidden = editButton.ariaPressed = Boolean(draft);
    editor?.render(draft);
  }

  /** `copies` are the articles with the same wire story, and `maxScore` scales the heat view. */
  function render(article, { copies, maxScore }) {
    const { source, published, url } = article;
    const copyNumbers = copies.map(getArticleNumber).join(", ");
    const count = primary.view.result?.selectedSentences.filter(({ articleId }) => articleId === id).length;
    setText(numberChip, String(getArticleNumber(article) || "–"));
    setText(titleButton, getArticleName(article));
    setText(selectedBadge, count ? t("article.selected", { count }) : "");
    moveButton.hidden = store.articles.length < 2;
    renderDetails([source, published, url, copyNumbers], () => [
      source || url
        ? createLink(url, h("bdi", {}, source || url))
        : h("button", { type: "button", class: "link", onclick: () => openEditor("source") }, t("article.addSource")),
      published && h("span", { class: "when" }, formatDateTime(published)),
      copyNumbers && createBadge(t("article.copy", { copies: copyNumbers })),
      selectedBadge,
    ]);
    renderWarnings([article.unread_pages, article.warnings], () => createWarnings(article));
    renderEditor(article);
    markedText.render(article, maxScore);
  }

  function revealCursor() {
    setCollapsed(false);
    if (editor) element.scrollIntoView({ block: "nearest" });
    else markedText.revealCursor();
  }

  return { element, render, revealCursor, isCollapsed, setCollapsed };
}

/** Create a notice for each thing that the reader of a file or page has reported: an embargo, or missing text. */
function createWarnings({ unread_pages: unreadPages, warnings = [] }) {
  const createWarning = ({ message: error, code, params }) => {
    const { message, lang } = describeError({ error, code, params });
    return createNotice(h("span", { lang }, message));
  };
  return [
    unreadPages?.length > 0 && createNotice(t("article.unread", { pages: unreadPages.join(", ") })),
    warnings.map(createWarning),
  ];
}
