// Small components that several views of the summary page use.

import { h } from "../common/dom.js";
import { formatDateTime, formatPercent, t } from "../common/i18n.js";
import { getLanguageAttributes } from "../common/render.js";
import { getArticleNumber, getArticleTitle } from "./state/articles.js";
import { moveCursor } from "./state/cursor.js";
import { models, PREPARING_STATES } from "./state/models.js";
import { getArticle } from "./state/store.js";

export const EDIT_ICONS = { pinned: "pin", struck: "strike", restored: "undo" };

export function getArticleName(article) {
  const number = getArticleNumber(article);
  return getArticleTitle(article) || article.file || (number ? t("article", { number }) : t("article.empty"));
}

/** Create the label of an article: its number, its source and its time. */
export function createAttribution(article) {
  return h(
    "span",
    { class: "origin" },
    h("span", { class: "chip", "aria-hidden": "true" }, getArticleNumber(article)),
    h("bdi", {}, article.source || getArticleName(article)),
    article.published && h("span", { class: "when" }, formatDateTime(article.published)),
  );
}

/** Return where in its document a sentence is: the page of a PDF, or the speaker and time of a transcript. */
export function describeLocation({ articleId, start, speaker, time }) {
  const page = getArticle(articleId)?.page_starts?.findLast(([offset]) => offset <= start)?.[1];
  return [page && t("sentence.page", { page }), speaker, time].filter(Boolean).join(" · ");
}

/** Create a button that shows `sentence` in its article. A click that ends a text selection is ignored. */
export function createSentenceButton(sentence, content, beforeReveal) {
  function onclick({ detail, currentTarget }) {
    const selection = getSelection();
    if (detail > 0 && !selection.isCollapsed && currentTarget.contains(selection.anchorNode)) return;
    beforeReveal?.();
    moveCursor(sentence, { reveal: true, returnTarget: currentTarget });
  }

  return h("button", { type: "button", class: "sentence", ...getLanguageAttributes(sentence.lang), onclick }, content);
}

/** Create a sentence of another article with its attribution. `markedText` is highlighted in it. */
export function createQuotation(sentence, markedText) {
  const { text } = sentence;
  const article = getArticle(sentence.articleId);
  const index = markedText ? text.indexOf(markedText) : -1;
  const content =
    index < 0 ? text : [text.slice(0, index), h("mark", {}, markedText), text.slice(index + markedText.length)];
  return article && [createAttribution(article), createSentenceButton(sentence, content)];
}

/** Return `{label, progress}` if the Runner is preparing `model`, or any model if `model` is undefined. */
export function describePreparation(model = models.status?.model) {
  const { state, progress } = models.status?.model === model ? (models.status ?? {}) : {};
  if (!PREPARING_STATES.includes(state)) return null;
  return {
    label: [t(`waiting.${state}`, { model }), progress && formatPercent(progress)].filter(Boolean).join(" "),
    progress,
  };
}
