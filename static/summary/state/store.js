// The user's data: articles, events, pending links and settings. Every change is saved at once.

import { t } from "../../common/i18n.js";
import { showError } from "../../common/notices.js";
import { notifyChange } from "./changes.js";
import { DEFAULT_LENGTH } from "./length.js";
import { onOtherTabWrite, openStorage, writeRecords } from "./storage.js";

export const DIGEST_ID = "digest";
const DEFAULT_SETTINGS = {
  defaultLength: {},
  model: null,
  secondModel: null,
  heat: false,
  withSources: false,
  withFindings: false,
  digestWithSources: true,
  draft: "",
};
const DEFAULT_EVENT = { title: "", focus: "", lang: "" };

// One record for each article, event and setting, so that two tabs never overwrite each other's work.
const records = new Map();
let pendingWriteCount = 0;
let hasWriteFailed = false;

/**
 * Read-only. Records are never mutated, so views can compare them by identity.
 * `events` are sorted by their latest addition, and each has its `articles`.
 * `selectedId` is an event's ID or DIGEST_ID. It belongs to this tab, and its history entry keeps it over a reload.
 */
export const store = {
  ...DEFAULT_SETTINGS,
  articles: [],
  ungroupedArticles: [],
  events: [],
  imports: [],
  selectedId: history.state?.selectedId ?? DIGEST_ID,
};

export const getArticleKey = (id) => `article:${id}`;
export const getEventKey = (id) => `event:${id}`;
export const getImportKey = (id) => `import:${id}`;
export const getRecord = (key) => records.get(key);
export const getArticle = (id) => records.get(getArticleKey(id));
export const getEvent = (id) => store.events.find((event) => event.id === id);
export const getCurrentEvent = () => getEvent(store.selectedId);
export const getCurrentArticles = () => getCurrentEvent()?.articles ?? [];
export const isDigestShown = () => store.selectedId === DIGEST_ID && store.events.length > 1;
export const getCurrentLength = () => getCurrentEvent()?.length ?? { ...DEFAULT_LENGTH, ...store.defaultLength };

export async function openStore() {
  onOtherTabWrite(applyChanges);
  addEventListener("beforeunload", (event) => {
    if (pendingWriteCount > 0 || (hasWriteFailed && store.articles.length > 0)) event.preventDefault();
  });
  let blockedNotice;
  const onBlocked = () => (blockedNotice = showError(new Error(t("storage.blocked"))));
  const stored = await openStorage(onBlocked).catch(() => (reportWriteFailure(), []));
  blockedNotice?.remove();
  // A record that another tab has broadcast in the meantime is newer.
  applyChanges(stored.filter(([key]) => !records.has(key)));
}

export function selectView(id) {
  setSelectedId(id);
  notifyChange();
}

export const updateSettings = (settings) => commitChanges(Object.entries(settings));

/**
 * Save and apply `changes`, which are `[key, value]` pairs; a value of undefined deletes its record.
 * Events that lose their last article are deleted too. Returns a function that reverts the changed fields.
 */
export function commitChanges(changes) {
  const allChanges = [...changes, ...findEmptiedEvents(changes).map((id) => [getEventKey(id), undefined])];
  const previousValues = allChanges.map(([key]) => records.get(key));
  const hasArticles = changes.some(([key]) => key.startsWith("article:"));
  if (hasArticles) pendingWriteCount++;
  writeRecords(allChanges)
    .catch(reportWriteFailure)
    .finally(() => hasArticles && pendingWriteCount--);
  applyChanges(allChanges);
  return () =>
    commitChanges(
      allChanges.map(([key, value], index) => [key, revertValue(records.get(key), previousValues[index], value)]),
    );
}

function findEmptiedEvents(changes) {
  const changed = new Map(changes);
  const sourceEventIds = new Set(changes.map(([key]) => records.get(key)?.eventId).filter(Boolean));
  for (const [, value] of changes) sourceEventIds.delete(value?.eventId);
  return [...sourceEventIds].filter((id) =>
    getEvent(id).articles.every((article) => changed.has(getArticleKey(article.id))),
  );
}

/** Return `current` without the change from `before` to `after`. Later changes to other fields are retained. */
function revertValue(current, before, after) {
  if (after === undefined) return current ?? before;
  if (before === undefined || typeof after !== "object") return before;
  const changedFields = Object.keys({ ...before, ...after }).filter((field) => before[field] !== after[field]);
  return current && { ...current, ...Object.fromEntries(changedFields.map((field) => [field, before[field]])) };
}

function applyChanges(changes) {
  for (const [key, value] of changes) {
    if (value === undefined) records.delete(key);
    else records.set(key, value);
    if (key in DEFAULT_SETTINGS) store[key] = value ?? DEFAULT_SETTINGS[key];
  }
  if (changes.some(([key]) => !(key in DEFAULT_SETTINGS))) deriveCollections();
  notifyChange();
}

function listRecords(prefix) {
  const values = [...records].filter(([key]) => key.startsWith(prefix)).map(([, value]) => value);
  return values.sort((left, right) => left.order - right.order || left.id.localeCompare(right.id));
}

function deriveCollections() {
  store.imports = listRecords("import:");
  store.articles = listRecords("article:");
  const articlesByEventId = Map.groupBy(store.articles, ({ eventId }) => eventId);
  store.ungroupedArticles = articlesByEventId.get(null) ?? [];
  articlesByEventId.delete(null);
  store.events = [...articlesByEventId]
    .map(([id, articles]) => {
      const record = records.get(getEventKey(id));
      return { ...DEFAULT_EVENT, ...record, id, articles, length: { ...DEFAULT_LENGTH, ...record?.length } };
    })
    .sort((left, right) => right.articles.at(-1).order - left.articles.at(-1).order);
  if (store.events.length > 0 && !isDigestShown() && !getCurrentEvent()) setSelectedId(store.events[0].id);
}

function setSelectedId(selectedId) {
  store.selectedId = selectedId;
  history.replaceState({ selectedId }, "");
}

function reportWriteFailure() {
  hasWriteFailed = true;
  showError(new Error(t("storage.failed.why")), { title: t("storage.failed") });
}
