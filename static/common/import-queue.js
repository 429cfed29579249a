// Loads links and files concurrently, and hands their articles over in batches.

import { createId } from "./api.js";

// A browser opens six connections to one host. Two stay free for summaries and status requests.
const MAX_CONCURRENT_JOBS = 4;
// Articles that load at about the same time are stored together, in the order of their jobs.
const BATCH_DELAY_MILLISECONDS = 700;

export const createLinkJob = (url) => ({ id: createId(), name: url, url });
export const createFileJob = (file) => ({ id: createId(), name: file.name, file });

export class ImportQueue {
  /** Each entry is `{job, state, articles, error}`. `state` is queued, loading, loaded, storing or failed. */
  #entries = new Map();
  #handlers;
  #batchTimer = null;

  /**
   * `loadArticles(job, signal)` resolves to a job's articles, and `storeArticles(entries)` stores those of a batch.
   * `onCancel(jobs)` is optional. `onChange()` is called after every change of state.
   */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  get pendingJobs() {
    return this.#getEntries("queued", "loading", "loaded", "storing").map(({ job }) => job);
  }

  get failedEntries() {
    return this.#getEntries("failed");
  }

  /** Queue `jobs`. Each replaces a failed job of the same ID or name. */
  addJobs(jobs) {
    const names = new Set(jobs.map(({ name }) => name));
    const ids = new Set(jobs.map(({ id }) => id));
    this.cancelJobs(this.failedEntries.map(({ job }) => job).filter(({ id, name }) => names.has(name) && !ids.has(id)));
    for (const job of jobs) this.#entries.set(job.id, { job, state: "queued", controller: new AbortController() });
    this.#processQueue();
  }

  /** Abort and remove `jobs`, by default all of them. */
  cancelJobs(jobs = [...this.#entries.values()].map(({ job }) => job)) {
    const cancelledJobs = jobs.filter(({ id }) => this.#entries.has(id));
    if (cancelledJobs.length === 0) return;
    for (const { id } of cancelledJobs) {
      this.#entries.get(id).controller.abort();
      this.#entries.delete(id);
    }
    this.#handlers.onCancel?.(cancelledJobs);
    this.#processQueue();
  }

  #getEntries(...states) {
    return [...this.#entries.values()].filter(({ state }) => states.includes(state));
  }

  #processQueue() {
    const freeSlotCount = MAX_CONCURRENT_JOBS - this.#getEntries("loading").length;
    for (const entry of this.#getEntries("queued").slice(0, freeSlotCount)) this.#loadEntry(entry);
    if (this.#getEntries("loading").length === 0) this.#storeBatch();
    else if (this.#getEntries("loaded").length > 0) {
      this.#batchTimer ??= setTimeout(() => this.#storeBatch(), BATCH_DELAY_MILLISECONDS);
    }
    this.#handlers.onChange();
  }

  async #loadEntry(entry) {
    entry.state = "loading";
    try {
      entry.articles = await this.#handlers.loadArticles(entry.job, entry.controller.signal);
      entry.state = "loaded";
    } catch (error) {
      Object.assign(entry, { state: "failed", error });
    }
    this.#processQueue();
  }

  async #storeBatch() {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = null;
    const batch = this.#getEntries("loaded");
    if (batch.length === 0) return;
    for (const entry of batch) entry.state = "storing";
    try {
      await this.#handlers.storeArticles(batch);
      for (const { job } of batch) this.#entries.delete(job.id);
    } catch (error) {
      for (const entry of batch) Object.assign(entry, { state: "failed", error });
    }
    this.#handlers.onChange();
  }
}
