// Reading and changing articles.

import { joinLocalDateTime, splitLocalDateTime } from "../../common/dates.js";
import { remapEdits } from "./edits.js";
import { commitChanges, getArticle, getArticleKey, getEvent } from "./store.js";

const MAX_HEADLINE_CHARACTERS = 80;

export const hasText = ({ text }) => /\S/.test(text);

/** Return the number that cites the article in its event and in exports, or 0 if it has no text. */
export function getArticleNumber({ id, eventId }) {
  return (
    (getEvent(eventId)
      ?.articles.filter(hasText)
      .findIndex((article) => article.id === id) ?? -1) + 1
  );
}

export const getArticleTitle = (article) => article.title || article.detected?.title || "";

/** Return the title, or else the first words. */
export const getArticleHeadline = (article) =>
  getArticleTitle(article) ||
  article.detected?.lead ||
  truncateText(/\S.*/.exec(article.text.slice(0, 2_000))?.[0] ?? "");

function truncateText(text) {
  if (text.length <= MAX_HEADLINE_CHARACTERS) return text;
  return `${text
    .slice(0, MAX_HEADLINE_CHARACTERS)
    .replace(/[\s,;:]+\S{0,25}$/, "")
    .toWellFormed()}…`;
}

/** Each of the functions below returns a function that reverts its change. */
export const saveArticles = (articles) =>
  commitChanges(articles.map((article) => [getArticleKey(article.id), article]));
export const updateArticle = (id, fields) => saveArticles([{ ...getArticle(id), ...fields }]);
export const removeArticles = (articles) => commitChanges(articles.map(({ id }) => [getArticleKey(id), undefined]));

/**
 * Store, once for each untitled article of `result`, the title that the server found and a lead sentence: the first
 * selected one if there is any (`isSelected`), and otherwise the first that is not boilerplate.
 */
export function saveDetectedHeadlines({ articles, response, getSentences }) {
  const changed = articles.flatMap(({ id, text, title: givenTitle }, index) => {
    const article = getArticle(id);
    if (article?.text !== text || givenTitle || article.detected) return [];
    const sentences = getSentences(article);
    const sentence = sentences.find(({ selected }) => selected) ?? sentences.find(({ furniture }) => !furniture);
    const lead = sentence && truncateText(sentence.line ?? sentence.text);
    return { ...article, detected: { title: response.articles[index].title, lead, isSelected: sentence?.selected } };
  });
  if (changed.length > 0) saveArticles(changed);
}

// An article's form edits `article.draft`, which is stored beside the article until it is saved or discarded.

function createDraft({ title, source, published, text, edits }) {
  const [date, time] = splitLocalDateTime(published ?? "");
  // A textarea normalises line breaks, which shifts the offsets of edits.
  const normalizedText = text.replaceAll(/\r\n?/g, "\n");
  const draftEdits = remapEdits(edits, text, normalizedText);
  return {
    title: title ?? "",
    source: source ?? "",
    date,
    time,
    text: normalizedText,
    edits: draftEdits,
    originalEdits: edits,
  };
}

export const openDraft = (id) => updateArticle(id, { draft: createDraft(getArticle(id)) });

/** Edits are remapped at each keystroke, when the changed range is smallest. */
export function updateDraft(id, fields) {
  const { draft } = getArticle(id);
  const edits = "text" in fields ? remapEdits(draft.edits, draft.text, fields.text) : draft.edits;
  updateArticle(id, { draft: { ...draft, ...fields, edits } });
}

/** Return the fields of the article that differ in its draft. */
export function getDraftChanges(article) {
  const { draft } = article;
  const original = createDraft(article);
  const changes = Object.fromEntries(
    ["title", "source", "text"]
      .filter((field) => draft[field] !== original[field])
      .map((field) => [field, draft[field]]),
  );
  if (draft.date !== original.date || draft.time !== original.time)
    changes.published = joinLocalDateTime(draft.date, draft.time);
  if ("text" in changes) {
    const hasSameEdits = JSON.stringify(draft.originalEdits) === JSON.stringify(article.edits);
    const edits = hasSameEdits ? draft.edits : remapEdits(article.edits, article.text, draft.text);
    Object.assign(changes, { edits, page_starts: [], detected: null });
  }
  return changes;
}

export const discardDraft = (id) => updateArticle(id, { draft: null });

export function saveDraft(id) {
  const changes = getDraftChanges(getArticle(id));
  const previous = getArticle(id);
  updateArticle(id, { ...changes, draft: null });
  const previousFields = Object.fromEntries(Object.keys(changes).map((field) => [field, previous[field]]));
  return () => getArticle(id) && updateArticle(id, previousFields);
}
