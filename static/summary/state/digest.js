// The digest: two sentences for each event, requested one event after another while the digest is shown.

import { saveDetectedHeadlines } from "./articles.js";
import { notifyChange } from "./changes.js";
import { getEventSources } from "./events.js";
import { buildRequest, fetchResult, isSameRequest } from "./request.js";
import { PendingCall, RECONNECT_MILLISECONDS } from "./request-controller.js";
import { isDigestShown, store } from "./store.js";

const SENTENCE_COUNT = 2;

/** Each outcome is `{request, result}` or `{request, error}`. */
const outcomesByEventId = new Map();
let pending = null;
let haltedModel;

/**
 * `entries` are `{event, request, result, error}`, the most widely covered event first; `result` and `error` are set
 * only if they belong to `request`. `haltError` stops all further requests until a retry or a change of model.
 */
export const digest = { entries: [], haltError: null, isCancelled: false };

export const getPendingEntries = () => digest.entries.filter(({ result, error }) => !result && !error);
export const isDigestWorking = () => pending !== null;

export function updateDigest() {
  if (!isDigestShown()) {
    Object.assign(digest, { entries: [], haltError: null, isCancelled: false });
    if (store.events.length === 0) outcomesByEventId.clear();
    return;
  }
  digest.entries = store.events
    .toSorted(compareCoverage)
    .map(buildEntry)
    .filter(({ request }) => request);
  const [next] = getPendingEntries();
  if (haltedModel !== store.model) digest.haltError = null;
  const isPaused = document.hidden || digest.haltError || digest.isCancelled;
  if (next && !pending && !isPaused) fetchEntry(next.request);
}

export function retryDigest() {
  Object.assign(digest, { haltError: null, isCancelled: false });
  notifyChange();
}

export function cancelDigest() {
  digest.isCancelled = true;
  pending?.cancel();
  pending = null;
  notifyChange();
}

const compareCoverage = (left, right) =>
  right.articles.length - left.articles.length || getEventSources(right).length - getEventSources(left).length;

/** Strikes apply to the digest. Pins do not, since they could exceed its length. */
function buildEntry(event) {
  const articles = event.articles.map((article) => ({
    ...article,
    edits: article.edits.filter(({ kind }) => kind !== "pinned"),
  }));
  const request = buildRequest({ ...event, articles }, { sentences: SENTENCE_COUNT });
  const outcome = outcomesByEventId.get(event.id);
  return { ...(isSameRequest(outcome?.request, request) && outcome), event, request };
}

async function fetchEntry(request) {
  const call = (pending = new PendingCall());
  const outcome = await fetchResult(
    request,
    [outcomesByEventId.get(request.eventId)?.result],
    call.getFetchOptions,
  ).then(
    (result) => ({ result }),
    (error) => ({ error }),
  );
  if (pending !== call) return;
  pending = null;
  // A retryable error concerns the server or the model, and would recur for every event.
  digest.haltError = outcome.error?.isRetryable ? outcome.error : null;
  haltedModel = request.options.model;
  if (!digest.haltError) outcomesByEventId.set(request.eventId, { request, ...outcome });
  if (outcome.error?.status === 0)
    setTimeout(() => digest.haltError?.status === 0 && !pending && fetchEntry(request), RECONNECT_MILLISECONDS);
  notifyChange();
  if (outcome.result) saveDetectedHeadlines(outcome.result);
}
