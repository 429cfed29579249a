// Adding articles from text, links, files and the examples. Links are stored, so that a reload resumes them.

import { createId, fetchArticle, requestApi, uploadFile } from "../../common/api.js";
import { t } from "../../common/i18n.js";
import { createFileJob, createLinkJob, ImportQueue } from "../../common/import-queue.js";
import { parseLinkList } from "../../common/links.js";
import { showToast } from "../../common/notices.js";
import { notifyChange } from "./changes.js";
import { buildNewEventChange, withViewRestore } from "./events.js";
import { commitChanges, getArticleKey, getImportKey, getRecord, store } from "./store.js";

// The articles of one file sort between its job's `order` and the next job's.
const ORDER_STEP_WITHIN_JOB = 1 / 1024;
// Articles with one text are the same article only if these fields match too: outlets reprint wire stories.
const IDENTITY_FIELDS = ["source", "url", "file"];

export const importQueue = new ImportQueue({
  loadArticles,
  storeArticles,
  onCancel: (jobs) => commitChanges(jobs.filter(({ url }) => url).map(({ id }) => [getImportKey(id), undefined])),
  onChange: notifyChange,
});

let lastOrder = 0;

/** Return a timestamp that is greater than that of every earlier addition. */
function allocateOrder() {
  lastOrder = Math.max(Date.now(), lastOrder + 1, Math.floor(store.articles.at(-1)?.order ?? 0) + 1);
  return lastOrder;
}

export function initImports() {
  resumeStoredLinks();
  // A File can't be stored in every browser, so a reload would drop it.
  addEventListener(
    "beforeunload",
    (event) => importQueue.pendingJobs.some(({ file }) => file) && event.preventDefault(),
  );
}

/** Add `text` as one article, or as links if it holds nothing else. */
export function addText(text) {
  const links = parseLinkList(text);
  if (links) queueJobs(links.map(createLinkJob));
  else if (text.trim()) commitChanges(buildArticleChanges({ id: createId(), order: allocateOrder() }, [{ text }]));
}

export const addFiles = (files) => queueJobs(files.map(createFileJob));

/** Add the articles of static/examples/`example`.json. `name` labels the job. */
export function addExample(example, name) {
  if (!importQueue.pendingJobs.some((job) => job.example)) queueJobs([{ id: createId(), name, example }]);
}

/** Delete all articles and stop all imports. Returns a function that restores the articles and the links. */
export function clearAll() {
  return withViewRestore(() => {
    const keys = [
      ...store.articles.map(({ id }) => getArticleKey(id)),
      ...store.imports.map(({ id }) => getImportKey(id)),
      "draft",
    ];
    const revert = commitChanges(keys.map((key) => [key, undefined]));
    importQueue.cancelJobs();
    return () => {
      revert();
      resumeStoredLinks();
    };
  });
}

function resumeStoredLinks() {
  const pendingIds = new Set(importQueue.pendingJobs.map(({ id }) => id));
  importQueue.addJobs(store.imports.filter(({ id }) => !pendingIds.has(id)));
}

function queueJobs(jobs) {
  const orderedJobs = jobs.map((job) => ({ ...job, order: allocateOrder() }));
  commitChanges(orderedJobs.filter(({ url }) => url).map((job) => [getImportKey(job.id), job]));
  importQueue.addJobs(orderedJobs);
}

async function loadArticles({ id, url, file, example }, signal) {
  if (url) return [await fetchArticle(url, signal)];
  if (file)
    return (await uploadFile("/api/read/all", file, signal)).map((article) => ({ ...article, file: file.name }));
  const { articles, is_one_event: isOneEvent } = await requestApi(`/static/examples/${example}.json`, { signal });
  return articles.map((article) => ({ ...article, isExample: true, ...(isOneEvent && { eventId: id }) }));
}

/** Skips articles that are stored already, and a link whose record another tab has removed. */
function storeArticles(entries) {
  const storedByText = Map.groupBy(store.articles, ({ text }) => text);
  const isStored = (article) =>
    storedByText.get(article.text)?.some((other) => IDENTITY_FIELDS.every((field) => other[field] === article[field]));
  const activeEntries = entries.filter(({ job }) => !job.url || getRecord(getImportKey(job.id)));
  const repeatCount = activeEntries.flatMap(({ articles }) => articles).filter(isStored).length;
  if (repeatCount > 0) showToast(t("import.repeats", { count: repeatCount }));
  commitChanges(
    activeEntries.flatMap(({ job, articles }) => [
      ...buildArticleChanges(
        job,
        articles.filter((article) => !isStored(article)),
      ),
      ...(articles[0]?.eventId ? [buildNewEventChange(job.id)] : []),
      ...(job.url ? [[getImportKey(job.id), undefined]] : []),
    ]),
  );
}

/** IDs derive from the job's, so that two tabs that read one link store one article. */
function buildArticleChanges(job, articles) {
  return articles.map((article, index) => {
    const id = `${job.id}-${index}`;
    return [
      getArticleKey(id),
      { eventId: null, ...article, id, order: job.order + index * ORDER_STEP_WITHIN_JOB, edits: [] },
    ];
  });
}
