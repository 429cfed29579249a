// The sentence that is highlighted in the sources.

import { notifyChange } from "./changes.js";
import { getArticleSentences } from "./results.js";
import { getArticle } from "./store.js";

/**
 * `returnTarget` is the element that gets the focus back on Escape.
 * `isRevealPending` is true until the sources have scrolled to the sentence.
 */
export const cursor = { articleId: null, key: null, returnTarget: null, isRevealPending: false };

export function moveCursor(sentence, { reveal = false, returnTarget = cursor.returnTarget } = {}) {
  Object.assign(cursor, {
    articleId: sentence?.articleId,
    key: sentence?.key,
    returnTarget: sentence && returnTarget,
    isRevealPending: reveal,
  });
  notifyChange();
}

export function getCursorSentence() {
  const article = getArticle(cursor.articleId);
  return article && getArticleSentences(article).find(({ key }) => key === cursor.key);
}
