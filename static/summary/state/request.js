// A request is `{eventId, articles, options}`. A result is a request with the server's `response`.

import { requestApi } from "../../common/api.js";
import { hasText } from "./articles.js";
import { findEditedSentence, isSelectionEdit } from "./edits.js";
import { store } from "./store.js";

const ARTICLE_FIELDS = ["text", "title", "source", "published", "url"];

/** Return the request for `event` with further `options`, or null if the event has no text. */
export function buildRequest(event, options) {
  const articles = event?.articles.filter(hasText) ?? [];
  if (articles.length === 0) return null;
  const baseOptions = { model: store.model, lang: event.lang || null, by_date: true };
  return { eventId: event.id, articles, options: { ...baseOptions, ...options } };
}

/** Return whether both requests have the same articles in the same language, and hence the same sentences. */
export function hasSameText(left, right) {
  return (
    Boolean(left && right) &&
    left.options.lang === right.options.lang &&
    left.articles.length === right.articles.length &&
    left.articles.every((article, index) =>
      ["id", ...ARTICLE_FIELDS].every((field) => article[field] === right.articles[index][field]),
    )
  );
}

export function isSameRequest(left, right) {
  const serializeControls = ({ eventId, options, articles }) =>
    JSON.stringify([eventId, options, articles.map(({ edits }) => edits)]);
  return hasSameText(left, right) && serializeControls(left) === serializeControls(right);
}

/** Return the fields of `article` that the server accepts. */
export const serializeArticle = (article) =>
  Object.fromEntries(ARTICLE_FIELDS.map((field) => [field, article[field]?.toWellFormed() || null]));

/** Return an index that all repeats of `sentence` share. */
export const getCanonicalIndex = (sentence) => sentence.repeats ?? sentence.index;

/**
 * Send `request` and return its result. `getFetchOptions()` is called once for each HTTP request.
 * Edits need sentence offsets: they come from one of `earlierResults` with the same text, or from an extra request.
 */
export async function fetchResult(request, earlierResults, getFetchOptions) {
  async function sendRequest(segmentation) {
    const body = {
      articles: request.articles.map(serializeArticle),
      ...request.options,
      ...serializeEdits(request, segmentation),
    };
    return createResult(request, body, await requestApi("/api/summarize", { json: body, ...getFetchOptions() }));
  }

  if (request.articles.every(({ edits }) => edits.length === 0)) return sendRequest();
  // The server caches the scores, so the second request costs no model call.
  return sendRequest(earlierResults.find((result) => hasSameText(result, request)) ?? (await sendRequest()));
}

function serializeEdits({ articles }, segmentation) {
  const latestEdits = new Map();
  for (const article of segmentation ? articles : []) {
    for (const { kind, ...span } of article.edits) {
      const sentence = findEditedSentence(span, segmentation.getSentences(article));
      // A change of the text can bring a pin and a strike onto one sentence, or onto its repeat.
      if (sentence)
        latestEdits.set(isSelectionEdit(kind) ? getCanonicalIndex(sentence) : kind + sentence.key, [kind, sentence]);
    }
  }
  const references = {};
  for (const [kind, { article, start }] of latestEdits.values()) (references[kind] ??= []).push({ article, start });
  return references;
}

/** Give each sentence its `index`, `articleId`, `key` and `lang`, and each selected one its `line` of the summary. */
function createResult(request, body, response) {
  const entriesByArticleId = new Map(request.articles.map(({ id, text }) => [id, { text, sentences: [] }]));
  response.sentences.forEach((sentence, index) => {
    const articleId = request.articles[sentence.article].id;
    Object.assign(sentence, {
      index,
      articleId,
      key: `${articleId}:${sentence.start}`,
      lang: response.articles[sentence.article].lang,
    });
    entriesByArticleId.get(articleId).sentences.push(sentence);
  });
  const selectedSentences = response.order.map((index) => response.sentences[index]);
  const lines = response.summary.split("\n");
  selectedSentences.forEach((sentence, index) => (sentence.line = lines[index]));
  const omittedDenials = [...new Set(response.omitted_denials?.map(({ denial }) => response.sentences[denial]))];
  /** Return the sentences of an article, or none if its text has changed since the request. */
  const getSentences = ({ id, text }) =>
    entriesByArticleId.get(id)?.text === text ? entriesByArticleId.get(id).sentences : [];
  return { ...request, body, response, selectedSentences, omittedDenials, getSentences };
}
