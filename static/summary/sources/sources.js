// The pane with the current event's articles.

import { getElement, setText } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { pushUndo } from "../../common/notices.js";
import { createEffect, ignoreDoubleClick, reconcileChildren } from "../../common/render.js";
import { cursor, getCursorSentence } from "../state/cursor.js";
import { clearAll } from "../state/imports.js";
import { getComparison, primary } from "../state/results.js";
import { getCurrentArticles, store, updateSettings } from "../state/store.js";
import { createArticleCard } from "./card.js";
import { initSentenceBar } from "./sentence-bar.js";

let cardsById = new Map();

/** Scroll the pane to the article `id`. This has no effect on a phone, where the page scrolls instead. */
export function scrollToArticle(id) {
  const scroller = getElement("articles").parentElement;
  const card = cardsById.get(id);
  if (card) scroller.scrollTop += card.element.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
}

export function initSources() {
  const [collapseButton, heatButton, articleList] = ["collapse", "heat", "articles"].map(getElement);
  const renderSentenceBar = initSentenceBar();
  const onViewChange = createEffect();
  const areAllCollapsed = () => [...cardsById.values()].every((card) => card.isCollapsed());
  const renderCollapseButton = () => (collapseButton.ariaPressed = areAllCollapsed());
  heatButton.addEventListener("click", () => updateSettings({ heat: !store.heat }));
  collapseButton.addEventListener("click", () => {
    const shouldCollapse = !areAllCollapsed();
    for (const card of cardsById.values()) card.setCollapsed(shouldCollapse);
  });
  for (const button of document.querySelectorAll(".clear-all"))
    button.addEventListener("click", ignoreDoubleClick(onClearAll));

  return () => {
    const articles = getCurrentArticles();
    cardsById = new Map(
      articles.map(({ id }) => [id, cardsById.get(id) ?? createArticleCard(id, renderCollapseButton)]),
    );
    const { copies: copyIndices = [], articles: comparedArticles } = getComparison() ?? {};
    const copyGroups = copyIndices.map((indices) => indices.map((index) => comparedArticles[index]));
    const maxScore =
      store.heat && primary.view.result?.response.sentences.reduce((max, { score }) => Math.max(max, score), 0);
    for (const article of articles) {
      const copyGroup = copyGroups.find((group) => group.some(({ id }) => id === article.id)) ?? [];
      cardsById.get(article.id).render(article, { copies: copyGroup.filter(({ id }) => id !== article.id), maxScore });
    }
    reconcileChildren(
      articleList,
      [...cardsById.values()].map(({ element }) => element),
    );
    onViewChange([store.selectedId], () =>
      document.querySelectorAll(".pane-body").forEach((body) => (body.scrollTop = 0)),
    );
    articleList.classList.toggle("heat", Boolean(maxScore));
    heatButton.ariaPressed = store.heat;
    getElement("credit").hidden = !articles.some(({ isExample }) => isExample);
    setText(getElement("source-count"), articles.length > 0 ? t("count.articles", { count: articles.length }) : "");
    collapseButton.hidden = articles.length < 2;
    renderCollapseButton();
    renderSentenceBar();
    revealPendingCursor();
  };
}

/** After a click in the digest, the sentence exists only once its event's summary has arrived. */
function revealPendingCursor() {
  if (!cursor.isRevealPending || !getCursorSentence()) return;
  cursor.isRevealPending = false;
  queueMicrotask(() => cardsById.get(cursor.articleId)?.revealCursor());
}

function onClearAll() {
  pushUndo(t("cleared"), clearAll());
  getElement("paste").focus();
}
