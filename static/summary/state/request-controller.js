import { createId, requestApi } from "../../common/api.js";
import { saveDetectedHeadlines } from "./articles.js";
import { notifyChange } from "./changes.js";
import { fetchResult, hasSameText, isSameRequest } from "./request.js";

export const RECONNECT_MILLISECONDS = 2_000;
// Cancelling can cost a reload of the model, so a younger request is left to finish.
const MIN_CANCEL_AGE_MILLISECONDS = 3_000;
const MAX_CACHED_EVENTS = 20;

/** One cancellable exchange with the server, which may consist of several HTTP requests. */
export class PendingCall {
  startTime = performance.now();
  #abortController = new AbortController();
  #requestId;

  getFetchOptions = () => {
    this.#requestId = createId();
    return { signal: this.#abortController.signal, headers: { "X-Request-Id": this.#requestId } };
  };

  cancel() {
    this.#abortController.abort();
    // A failure means that the request has finished or that the server is gone.
    requestApi("/api/cancel", { json: { request_id: this.#requestId } }).catch(() => {});
  }
}

/**
 * Keeps a result up to date with a changing request, with at most one call in flight.
 *
 * Views read only `view`, which is derived from the current request:
 * - `status` is idle, pending, ready, failed or cancelled, and `error` is set if it is failed.
 * - `result` belongs to the request if the status is ready. If it is pending, `result` may be the same model's previous
 *   result for the event, to be shown as stale. Otherwise it is absent.
 * - `lastResult` is the event's latest result in any status. Use it only for sentence boundaries.
 */
export class RequestController {
  view = { status: "idle" };
  #request = null;
  #isPaused = false;
  #getSegmentation;
  #failure = null;
  #resultsByEventId = new Map();
  #pending = null;
  #timer = null;

  /** `getSegmentation()` may return another controller's result, which saves a request for sentence boundaries. */
  constructor(getSegmentation = () => null) {
    this.#getSegmentation = getSegmentation;
  }

  /** Make `request` current, and send it after `delay` milliseconds unless `isPaused`. */
  setRequest(request, { delay = 0, isPaused = false } = {}) {
    const isChanged = request !== this.#request && !isSameRequest(request, this.#request);
    if (!isChanged && isPaused === this.#isPaused) return;
    this.#isPaused = isPaused;
    if (isChanged) {
      this.#request = request;
      this.#failure = null;
      if (this.#pending && this.#isPendingObsolete()) this.#cancelPending();
      this.#deriveView();
    }
    this.#scheduleSend(delay);
  }

  /** Drop the cached results of events that are not among `events`. */
  evictResults(events) {
    for (const id of this.#resultsByEventId.keys())
      if (!events.some((event) => event.id === id)) this.#resultsByEventId.delete(id);
  }

  retry = () => {
    this.#failure = null;
    this.#deriveView();
    this.#scheduleSend(0);
    notifyChange();
  };

  cancel = () => {
    this.#failure = { status: "cancelled" };
    if (this.#pending) this.#cancelPending();
    this.#deriveView();
    notifyChange();
  };

  #deriveView() {
    const lastResult = this.#resultsByEventId.get(this.#request?.eventId);
    if (!this.#request) this.view = { status: "idle" };
    else if (isSameRequest(lastResult, this.#request)) this.view = { status: "ready", result: lastResult, lastResult };
    else if (this.#failure) this.view = { ...this.#failure, lastResult };
    else {
      const hasSameModel = lastResult?.options.model === this.#request.options.model;
      this.view = { status: "pending", result: hasSameModel ? lastResult : undefined, lastResult };
    }
  }

  #isPendingObsolete() {
    const { request, call } = this.#pending;
    if (this.#request && request.options.model !== this.#request.options.model) return true;
    const isSlow = performance.now() - call.startTime > MIN_CANCEL_AGE_MILLISECONDS;
    return isSlow && request.articles.some(({ id }) => !this.#request?.articles.some((article) => article.id === id));
  }

  #cancelPending() {
    this.#pending.call.cancel();
    this.#pending = null;
  }

  #scheduleSend(delay) {
    clearTimeout(this.#timer);
    this.#timer = delay > 0 ? setTimeout(() => this.#scheduleSend(0), delay) : null;
    const needsResult = this.view.status === "pending" || this.view.error?.status === 0;
    if (delay === 0 && needsResult && !this.#isPaused && !this.#pending) this.#sendRequest();
  }

  async #sendRequest() {
    const pending = { request: this.#request, call: new PendingCall() };
    this.#pending = pending;
    const earlierResults = [this.#getSegmentation(), this.view.lastResult];
    const { result, error } = await fetchResult(pending.request, earlierResults, pending.call.getFetchOptions).then(
      (result) => ({ result }),
      (error) => ({ error }),
    );
    if (this.#pending !== pending) return;
    this.#pending = null;
    if (result) this.#cacheResult(result);
    const isCurrent = pending.request === this.#request;
    if (isCurrent) this.#failure = error ? { status: "failed", error } : null;
    this.#deriveView();
    if (isCurrent && error?.status === 0) this.#scheduleSend(RECONNECT_MILLISECONDS);
    else if (!isCurrent && !this.#timer) this.#scheduleSend(0);
    notifyChange();
    if (result) saveDetectedHeadlines(result);
  }

  /** A result for an earlier length of the same text is cached too, so that the summary follows a dragged slider. */
  #cacheResult(result) {
    const isCurrentEvent = result.eventId === this.#request?.eventId;
    if (isCurrentEvent && (this.view.status === "ready" || !hasSameText(result, this.#request))) return;
    this.#resultsByEventId.delete(result.eventId);
    this.#resultsByEventId.set(result.eventId, result);
    if (this.#resultsByEventId.size > MAX_CACHED_EVENTS)
      this.#resultsByEventId.delete(this.#resultsByEventId.keys().next().value);
  }
}
