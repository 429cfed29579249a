// Reading and changing events. An event is a group of articles with its own title, length, focus and language.

import { createId } from "../../common/api.js";
import { parseTimestamp } from "../../common/dates.js";
import { normalizeForSearch, parseSearchTerms } from "../../common/search.js";
import { getArticleHeadline, getArticleTitle, hasText, removeArticles } from "./articles.js";
import {
  commitChanges,
  DIGEST_ID,
  getArticleKey,
  getCurrentEvent,
  getCurrentLength,
  getEvent,
  getEventKey,
  getRecord,
  selectView,
  store,
} from "./store.js";

const searchTextCache = new WeakMap();

/** Return the user's title, or else the first article title, or else the start of a selected sentence. */
export function getEventTitle({ title, articles }) {
  const article =
    articles.find(getArticleTitle) ?? articles.find(({ detected }) => detected?.isSelected) ?? articles.find(hasText);
  return title || (article ? getArticleHeadline(article) : "");
}

/** Return the distinct sources. An article without one counts under its link's host or its file's name. */
export function getEventSources({ articles }) {
  const names = articles.map(({ source, url, file }) => source || URL.parse(url)?.hostname || file);
  return [...new Set(names.filter(Boolean))];
}

/** Return the latest `published` value, or the time of the latest addition if no article has one. */
export function getEventTime({ articles }) {
  const times = articles
    .map(({ published }) => published)
    .filter((published) => published && parseTimestamp(published));
  return (
    times.sort((left, right) => parseTimestamp(left) - parseTimestamp(right)).at(-1) ??
    new Date(articles.at(-1).order).toISOString()
  );
}

/** Return the events whose title, sources and text together contain every term of `query`. */
export function searchEvents(events, query) {
  const terms = parseSearchTerms(query);
  const hasTerm = (event, term) =>
    normalizeForSearch(event.title).includes(term) ||
    event.articles.some((article) => getSearchText(article).includes(term));
  return events.filter((event) => terms.every((term) => hasTerm(event, term)));
}

function getSearchText(article) {
  if (!searchTextCache.has(article)) {
    searchTextCache.set(
      article,
      normalizeForSearch([article.title, article.source, article.file, article.text].join("\n")),
    );
  }
  return searchTextCache.get(article);
}

/** Return the change that creates the event `id`. */
export const buildNewEventChange = (id, length = store.defaultLength) => [getEventKey(id), { id, length }];

const buildEventChange = (id, fields) => [getEventKey(id), { ...getRecord(getEventKey(id)), id, ...fields }];

export const updateEvent = (id, fields) => commitChanges([buildEventChange(id, fields)]);

/** Change the current event's length. Events that are created later start with it. */
export function updateLength(fields) {
  const length = { ...getCurrentLength(), ...fields };
  const event = getCurrentEvent();
  commitChanges([["defaultLength", length], ...(event ? [buildEventChange(event.id, { length })] : [])]);
}

/** Run `applyChange`, which returns its revert function. Returns one that also selects the view that was shown. */
export function withViewRestore(applyChange) {
  const { selectedId } = store;
  const revert = applyChange();
  return () => {
    revert();
    if (getEvent(selectedId) || (selectedId === DIGEST_ID && store.events.length > 1)) selectView(selectedId);
  };
}

/**
 * Move `articles`, with their edits, to the event `targetId`, or to a new event if it is null.
 * The target is selected if the current event ceases to exist. Returns a function that reverts the move.
 */
export function moveArticles(articles, targetId) {
  const eventId = targetId ?? createId();
  return withViewRestore(() => {
    const { selectedId } = store;
    const revert = commitChanges([
      ...(targetId ? [] : [buildNewEventChange(eventId, getCurrentLength())]),
      ...articles.map((article) => [getArticleKey(article.id), { ...article, eventId }]),
    ]);
    if (store.selectedId !== selectedId) selectView(eventId);
    return revert;
  });
}

/** Returns a function that restores the event. */
export const deleteEvent = (event) => withViewRestore(() => removeArticles(event.articles));
