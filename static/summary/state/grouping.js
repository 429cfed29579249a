// Assigns new articles to events. An article that has an event is never reassigned, except by the user.

import { requestApi } from "../../common/api.js";
import { hasText } from "./articles.js";
import { notifyChange } from "./changes.js";
import { buildNewEventChange } from "./events.js";
import { PendingCall, RECONNECT_MILLISECONDS } from "./request-controller.js";
import { commitChanges, getArticle, getArticleKey, getEvent, store } from "./store.js";

const MAX_NEW_ARTICLES_PER_REQUEST = 100;
// With the new articles, this stays within the server's MAX_ARTICLES.
const MAX_GROUPED_ARTICLES_PER_REQUEST = 900;
const MAX_ARTICLES_PER_EVENT = 6;
// The server embeds less than this, but it first has to skip boilerplate.
const LEAD_CHARACTERS = 2_000;

/** `groupedCount` counts the articles assigned since the last time that none was waiting. */
export const grouping = { error: null, isCancelled: false, groupedCount: 0 };

const listeners = [];
let pending = null;

/** `listener(assignments)` is called with `{eventId, articles, isNew}` objects after each batch. */
export const onArticlesGrouped = (listener) => listeners.push(listener);
export const isGrouping = () => pending !== null;

export function updateGrouping() {
  if (store.ungroupedArticles.length === 0)
    Object.assign(grouping, { error: null, isCancelled: false, groupedCount: 0 });
  else if (!pending && !grouping.error && !grouping.isCancelled && !document.hidden) groupNextBatch();
}

export function retryGrouping() {
  Object.assign(grouping, { error: null, isCancelled: false });
  notifyChange();
}

export function cancelGrouping() {
  grouping.isCancelled = true;
  pending?.cancel();
  pending = null;
  notifyChange();
}

/** Without the server, make each waiting article an event of its own. */
export const separateUngrouped = () =>
  assignArticles(store.ungroupedArticles.map((article) => ({ articles: [article] })));

/** Without the server, add all waiting articles to the event `eventId`, or to one new event if it is undefined. */
export const combineUngrouped = (eventId) => assignArticles([{ eventId, articles: store.ungroupedArticles }]);

async function groupNextBatch() {
  const call = (pending = new PendingCall());
  const articles = store.ungroupedArticles.slice(0, MAX_NEW_ARTICLES_PER_REQUEST);
  const { groups, error } = await fetchGroups(articles, call).then(
    (groups) => ({ groups }),
    (error) => ({ error }),
  );
  if (pending !== call) return;
  pending = null;
  grouping.error = error ?? null;
  if (error?.status === 0)
    setTimeout(() => grouping.error?.status === 0 && !pending && groupNextBatch(), RECONNECT_MILLISECONDS);
  if (groups) assignArticles(groups);
  else notifyChange();
}

/** Return `{eventId, articles}` for each group of `newArticles`. `eventId` is undefined for a new event. */
async function fetchGroups(newArticles, call) {
  const samples = sampleEvents();
  if (samples.length === 0 && newArticles.length === 1) return [{ articles: newArticles }];
  const articles = [...samples.flat(), ...newArticles];
  let nextIndex = 0;
  const json = {
    articles: articles.map(serializeLead),
    events: samples.map((sample) => sample.map(() => nextIndex++)),
    model: store.model,
  };
  const { events } = await requestApi("/api/events", { json, ...call.getFetchOptions() });
  return events.map(({ articles: indices }) => {
    const { true: grouped = [], false: ungrouped = [] } = Object.groupBy(
      indices.map((index) => articles[index]),
      ({ eventId }) => eventId !== null,
    );
    // The user may have merged or deleted the event while the request was pending.
    return { eventId: grouped.map(({ id }) => getArticle(id)?.eventId).find(Boolean), articles: ungrouped };
  });
}

/** Return, for each of the most recent events, the articles that represent it: its first and its latest ones. */
function sampleEvents() {
  const events = store.events.slice(0, MAX_GROUPED_ARTICLES_PER_REQUEST);
  const sampleSize = Math.min(MAX_ARTICLES_PER_EVENT, Math.floor(MAX_GROUPED_ARTICLES_PER_REQUEST / events.length));
  return events
    .map(({ articles }) => articles.filter(hasText))
    .map((articles) => articles.filter((_, index) => index === 0 || index > articles.length - sampleSize))
    .filter((sample) => sample.length > 0);
}

function serializeLead({ text, title, published }) {
  return {
    text: text.trimStart().slice(0, LEAD_CHARACTERS).toWellFormed(),
    title: title?.toWellFormed() || null,
    published: published || null,
  };
}

/** Skips articles that were removed or assigned in the meantime. */
function assignArticles(groups) {
  const assignments = groups.flatMap(({ eventId, articles }) => {
    const waiting = articles.map(({ id }) => getArticle(id)).filter((article) => article?.eventId === null);
    const isNew = !getEvent(eventId);
    // A new event takes its first article's ID, so that two tabs that group at once create the same event.
    return waiting.length > 0 ? { eventId: isNew ? waiting[0].id : eventId, articles: waiting, isNew } : [];
  });
  grouping.groupedCount += assignments.flatMap(({ articles }) => articles).length;
  commitChanges(
    assignments.flatMap(({ eventId, articles, isNew }) => [
      ...(isNew ? [buildNewEventChange(eventId)] : []),
      ...articles.map((article) => [getArticleKey(article.id), { ...article, eventId }]),
    ]),
  );
  if (assignments.length > 0) for (const listener of listeners) listener(assignments);
}
