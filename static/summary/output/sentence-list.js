// The sentences of a summary. A sentence that stays keeps its element, and with it the keyboard focus.

import { h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { createIcon } from "../../common/icons.js";
import {
  createBadge,
  createIconButton,
  createRenderer,
  ignoreDoubleClick,
  reconcileChildren,
} from "../../common/render.js";
import {
  createAttribution,
  createQuotation,
  createSentenceButton,
  describeLocation,
  EDIT_ICONS,
} from "../components.js";
import { getArticleNumber, getArticleTitle } from "../state/articles.js";
import { cursor } from "../state/cursor.js";
import { getComparison, getEditKinds, toggleEdit } from "../state/results.js";
import { getArticle, getCurrentArticles } from "../state/store.js";
import { createRevisionList } from "./revisions.js";

/** Return `{element, render}`. `render(result, otherResult)` also marks the sentences that both results select. */
export function createSentenceList({ showsComparison }) {
  const element = h("ol", { class: "plain-list lines" });
  let rowsByKey = new Map();

  function render(result, otherResult) {
    const focusedIndex = [...element.children].findIndex((item) => item.contains(document.activeElement));
    const articleIds = new Set(getCurrentArticles().map(({ id }) => id));
    const sentences = (result?.selectedSentences ?? []).filter(({ articleId }) => articleIds.has(articleId));
    const editKinds = new Map(getCurrentArticles().flatMap((article) => [...getEditKinds(article)]));
    const otherTexts = new Set(otherResult?.selectedSentences.map(({ text }) => text));
    const findings = indexFindings(showsComparison && getComparison());
    const previousRows = rowsByKey;
    rowsByKey = new Map();
    for (const sentence of sentences) {
      const rowKey = [sentence.key, sentence.lang, sentence.text, sentence.line].join("\n");
      const row = previousRows.get(rowKey) ?? createSentenceRow(sentence);
      row.render({
        isPinned: editKinds.get(sentence.key)?.includes("pinned") ?? false,
        isInBoth: otherTexts.has(sentence.text),
        isOffFocus: sentence.off_focus,
        ...findings.get(sentence.key),
      });
      rowsByKey.set(rowKey, row);
    }
    reconcileChildren(
      element,
      [...rowsByKey.values()].map((row) => row.element),
    );
    // Striking a sentence removes the button that had the focus.
    if (focusedIndex >= 0 && !element.contains(document.activeElement)) {
      (element.children[focusedIndex] ?? element.lastChild)?.querySelector("button").focus({ preventScroll: true });
    }
  }

  return { element, render };
}

/** Return a Map from a sentence's key to `{sourceCount, matches, isDisputed}`. */
function indexFindings(comparison) {
  const findings = new Map();
  if (!comparison) return findings;
  const { sentences, support, disagreements } = comparison;
  for (const { sentence, others, sources } of support) {
    findings.set(sentences[sentence].key, { sourceCount: sources, matches: others.map((index) => sentences[index]) });
  }
  for (const { sentence } of disagreements.flatMap(({ claims }) => claims)) {
    const { key } = sentences[sentence];
    findings.set(key, { ...findings.get(key), isDisputed: true });
  }
  return findings;
}

function createSentenceRow(sentence) {
  const [pinButton, strikeButton] = ["pinned", "struck"].map((kind) =>
    createIconButton(
      EDIT_ICONS[kind],
      `edit.${kind}`,
      ignoreDoubleClick(() => toggleEdit(sentence, kind)),
    ),
  );
  const labels = h("div", { class: "row line-meta" });
  const matchList = h("ul", { class: "plain-list matches", hidden: true });
  const element = h(
    "li",
    { class: "line" },
    createSentenceButton(sentence, sentence.line),
    h("div", { class: "line-actions" }, pinButton, strikeButton),
    sentence.revisions?.length > 0 && createRevisionList(sentence),
    labels,
    matchList,
  );
  const [renderLabels, renderMatches] = [labels, matchList].map(createRenderer);

  function render({ isPinned, isInBoth, isOffFocus, isDisputed, sourceCount, matches = [] }) {
    const article = getArticle(sentence.articleId);
    const number = getCurrentArticles().length > 1 && getArticleNumber(article);
    const matchKey = matches.map(({ key }) => key).join();
    // The line itself starts with a transcript's speaker and time.
    const location = describeLocation({ articleId: article.id, start: sentence.start });
    element.classList.toggle("current", cursor.key === sentence.key);
    pinButton.ariaPressed = isPinned;
    renderMatches([matchKey, ...matches.map(({ articleId }) => getArticle(articleId)), number], () =>
      matches.map((match) => h("li", {}, createQuotation(match))),
    );
    const attribution = [number, getArticleTitle(article), article.source, article.published, location];
    renderLabels([isInBoth, isOffFocus, isDisputed, sourceCount, matchKey, ...attribution], () => [
      number > 0 && createAttribution(article),
      location.length > 0 && h("span", { class: "origin" }, location),
      sourceCount !== undefined && createSupportBadge(sourceCount, matches.length + 1, matchList),
      isDisputed && createBadge([createIcon("warning"), " ", t("disputed")], "warn"),
      isOffFocus && createBadge(t("focus.unrelated")),
      isInBoth && createBadge([createIcon("check"), " ", t("second.both")]),
    ]);
  }

  return { element, render };
}

/** Create the badge that counts the sources of a sentence and toggles `matchList`. */
function createSupportBadge(sourceCount, articleCount, matchList) {
  if (articleCount === 1) return h("span", { class: "unsupported" }, t("support.none"));
  function onclick() {
    matchList.hidden = !matchList.hidden;
    badge.ariaExpanded = !matchList.hidden;
  }

  const counts = [
    articleCount > sourceCount && t("count.articles", { count: articleCount }),
    t("support", { count: sourceCount }),
  ];
  const attributes = {
    type: "button",
    class: sourceCount > 1 ? "badge good" : "badge",
    title: t("support.hint"),
    onclick,
  };
  const badge = h("button", attributes, counts.filter(Boolean).join(", "));
  badge.ariaExpanded = !matchList.hidden;
  return badge;
}
