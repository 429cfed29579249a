// The story requests that both pages make.

import { requestApi } from "./api.js";

const MAX_ARTICLES_PER_REQUEST = 1_000;

/**
 * Store `articles` oldest first, the order in which the server reads them. Returns the server's record of each.
 * With `include`, the topic filter sets none of them aside.
 */
export async function addStoryArticles(storyId, articles, { include = false } = {}) {
  const getTimestamp = ({ published }) => Date.parse(published) || Infinity;
  const sorted = articles.toSorted((left, right) => getTimestamp(left) - getTimestamp(right) || 0);
  const stored = [];
  for (let start = 0; start < sorted.length; start += MAX_ARTICLES_PER_REQUEST) {
    const json = { articles: sorted.slice(start, start + MAX_ARTICLES_PER_REQUEST), include };
    stored.push(...(await requestApi(`/api/stories/${storyId}/articles`, { json })));
  }
  return stored;
}
