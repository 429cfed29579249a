// The three requests for the current event: its summary, the second model's summary, and the comparison.

import { saveArticles } from "./articles.js";
import { findEditedSentence, isSelectionEdit } from "./edits.js";
import { buildLengthOptions } from "./length.js";
import { buildRequest, getCanonicalIndex, hasSameText } from "./request.js";
import { RequestController } from "./request-controller.js";
import { getArticle, getCurrentArticles, getCurrentEvent, store } from "./store.js";

const DEBOUNCE_MILLISECONDS = 350;
const COMPARISON_DELAY_MILLISECONDS = 150;
// On a new text the second model needs a swap, which must not happen between two pastes.
const SWAP_DELAY_MILLISECONDS = 1_500;

export const primary = new RequestController();
export const secondary = new RequestController(() => primary.view.lastResult);
export const comparison = new RequestController(() => primary.view.lastResult);

let isDebouncing = false;

/** Run `applyChange`, one of a quick series such as keystrokes. Only the last of the series causes a request. */
export function withDebounce(applyChange) {
  isDebouncing = true;
  applyChange();
  isDebouncing = false;
}

/** Derive the three requests from the store. The other two are sent only once the summary is no longer pending. */
export function updateRequests() {
  const event = getCurrentEvent();
  const request = event
    ? buildRequest(event, { ...buildLengthOptions(event.length), focus: event.focus.trim() || null })
    : null;
  const extendRequest = (options) => ({ ...request, options: { ...request.options, ...options } });
  // A hidden tab catches up when it becomes visible, so that two tabs do not send everything twice.
  primary.setRequest(request, { delay: isDebouncing ? DEBOUNCE_MILLISECONDS : 0, isPaused: document.hidden });
  comparison.setRequest(request?.articles.length > 1 ? extendRequest({ compare: true }) : null, {
    delay: COMPARISON_DELAY_MILLISECONDS,
    isPaused: document.hidden || primary.view.status !== "ready",
  });
  const { lastResult } = secondary.view;
  secondary.setRequest(request && store.secondModel ? extendRequest({ model: store.secondModel }) : null, {
    delay: lastResult && !hasSameText(lastResult, request) ? SWAP_DELAY_MILLISECONDS : 0,
    isPaused: document.hidden || primary.view.status === "pending",
  });
  for (const controller of [primary, secondary, comparison]) controller.evictResults(store.events);
}

/** Return the latest comparison with its `sentences` and `articles`, if it is of the text that the summary shows. */
export function getComparison() {
  const { lastResult } = comparison.view;
  if (!hasSameText(lastResult, primary.view.result)) return null;
  return { ...lastResult.response.comparison, sentences: lastResult.response.sentences, articles: lastResult.articles };
}

/** Return the sentences of `article`, or none until the server has split its current text. */
export const getArticleSentences = (article) => primary.view.lastResult?.getSentences(article) ?? [];

/** Return a Map from the key of each edited sentence of `article` to the kinds of its edits. */
export function getEditKinds(article) {
  const kindsByKey = new Map();
  for (const edit of article.edits) {
    const key = findEditedSentence(edit, getArticleSentences(article))?.key;
    kindsByKey.set(key, [...(kindsByKey.get(key) ?? []), edit.kind]);
  }
  return kindsByKey;
}

/** Add an edit of `kind` to a sentence, or remove it if the sentence has it. A pin and a strike replace each other. */
export function toggleEdit({ articleId, key, text }, kind) {
  const article = getArticle(articleId);
  const sentence =
    article && getArticleSentences(article).find((candidate) => candidate.key === key && candidate.text === text);
  if (!sentence) return;
  const wasActive = getEditKinds(article).get(key)?.includes(kind);
  const isReplaced = (edit, editedArticle) => {
    const other = findEditedSentence(edit, getArticleSentences(editedArticle));
    if (!isSelectionEdit(kind) || !isSelectionEdit(edit.kind)) return edit.kind === kind && other === sentence;
    return other && getCanonicalIndex(other) === getCanonicalIndex(sentence);
  };
  saveArticles(
    getCurrentArticles().flatMap((previous) => {
      const edits = previous.edits.filter((edit) => !isReplaced(edit, previous));
      if (previous === article && !wasActive) edits.push({ kind, start: sentence.start, end: sentence.end, text });
      return previous === article || edits.length < previous.edits.length ? { ...previous, edits } : [];
    }),
  );
}
