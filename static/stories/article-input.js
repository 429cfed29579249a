// Adding articles to a story by paste, link and file.

import { fetchArticle, uploadFile } from "../common/api.js";
import { createImportList, readPasteEvent, submitOnEnter } from "../common/article-input.js";
import { joinLocalDateTime } from "../common/dates.js";
import { getElement } from "../common/dom.js";
import { describeError } from "../common/errors.js";
import { onFileDrop, pickFiles } from "../common/files.js";
import { t } from "../common/i18n.js";
import { createFileJob, createLinkJob, ImportQueue } from "../common/import-queue.js";
import { parseLinkList } from "../common/links.js";
import { createErrorNotice, showError, showToast } from "../common/notices.js";
import { createEffect, createRenderer, setValue } from "../common/render.js";
import { addStoryArticles } from "../common/story-api.js";
import { followFeed } from "./feeds.js";
import { refreshState, state } from "./state.js";

const EMPTY_FIELDS = { paste: "", source: "", date: "", time: "" };

/** Each story has its own `{fields, error, queue}`, so that nothing unsent follows the user to another story. */
const inputsByStoryId = new Map();
let renderInput;

export function initArticleInput() {
  const [form, textarea] = [getElement("article-form"), getElement("paste")];
  const renderImports = createImportList(getElement("imports"));
  const renderError = createRenderer(getElement("paste-error"));
  const onStoryChange = createEffect();
  submitOnEnter(textarea);
  form.addEventListener("input", ({ target }) => {
    getInput().fields = { ...getInput().fields, [target.name || target.id]: target.value };
    renderInput();
  });
  form.addEventListener("submit", onSubmit);
  document.addEventListener("paste", onPaste);
  getElement("pick").addEventListener("click", () => pickFiles(addFiles));
  onFileDrop((files) => (state.story ? addFiles(files) : showToast(t("start.first"))));

  renderInput = () => {
    const { story } = state;
    if (!story) return;
    onStoryChange([story.id], () => {
      // On a phone the timeline comes first.
      const isOpen = story.articles + story.waiting === 0 || matchMedia("(width >= 60rem)").matches;
      getElement("adding").open = getElement("feeds").open = isOpen;
    });
    const { fields, error, queue } = getInput();
    for (const [name, value] of Object.entries(fields)) setValue(form.elements[name], value);
    getElement("add").hidden = !fields.paste.trim();
    getElement("paste-details").hidden = !fields.paste.trim() || Boolean(parseLinkList(fields.paste));
    renderError([error], () => error && createErrorNotice(error, { title: t("adding.failed") }));
    renderImports(queue);
  };
  return renderInput;
}

function getInput() {
  const { storyId } = state;
  if (!inputsByStoryId.has(storyId)) {
    const queue = new ImportQueue({
      loadArticles: (job, signal) => (job.url ? loadLink(job.url, storyId, signal) : loadFile(job.file, signal)),
      storeArticles: (entries) => storeArticles(storyId, entries.flatMap(({ articles }) => articles)),
      onChange: renderInput,
    });
    inputsByStoryId.set(storyId, { fields: EMPTY_FIELDS, error: null, queue });
  }
  return inputsByStoryId.get(storyId);
}

/** The form keeps a text until the server has stored it. */
async function onSubmit(event) {
  event.preventDefault();
  const [form, input] = [event.target, getInput()];
  const { paste: text, source, date, time } = input.fields;
  if (!text.trim() || form.ariaBusy) return;
  const links = parseLinkList(text);
  input.error = null;
  form.ariaBusy = true;
  try {
    if (links) addJobs(links.map(createLinkJob));
    else await storeArticles(state.storyId, [{ text, source: source.trim() || null, published: joinLocalDateTime(date, time) }]);
    if (input.fields.paste === text) input.fields = EMPTY_FIELDS;
    getElement("paste").focus();
  } catch (error) {
    input.error = error;
  }
  form.ariaBusy = null;
  renderInput();
}

/** Handles a paste anywhere on the page, except in a field that is being typed in. */
function onPaste(event) {
  const textarea = getElement("paste");
  const isTyping = event.target === textarea ? textarea.value.trim() : event.target.matches?.("input:not([type=range])");
  if (!state.story || isTyping || document.querySelector("dialog")) return;
  const { text, files } = readPasteEvent(event);
  const jobs = files.length > 0 ? files.map(createFileJob) : parseLinkList(text)?.map(createLinkJob);
  if (jobs) {
    event.preventDefault();
    addJobs(jobs);
  } else {
    getElement("adding").open = true;
    textarea.focus();
  }
}

const addFiles = (files) => addJobs(files.map(createFileJob));

function addJobs(jobs) {
  getElement("adding").open = true;
  getInput().error = null;
  getInput().queue.addJobs(jobs);
}

async function loadLink(url, storyId, signal) {
  try {
    return reportWarnings([await fetchArticle(url, signal)], url);
  } catch (error) {
    if (error.code !== "file_is_feed") throw error;
    await followFeed(url, storyId);
    return [];
  }
}

async function loadFile(file, signal) {
  const articles = reportWarnings(await uploadFile("/api/stories/read", file, signal), file.name);
  return articles.length === 1 ? [{ ...articles[0], source: articles[0].source ?? file.name }] : articles;
}

function reportWarnings(articles, name) {
  const pages = articles[0]?.unread_pages?.join(", ");
  if (pages) showError(new Error(t("article.unread", { pages })), { title: name });
  const warnings = articles.flatMap((article) => article.warnings ?? []);
  const messages = new Set(warnings.map(({ message, code, params }) => describeError({ error: message, code, params }).message));
  if (messages.size > 0) showError(new Error([...messages].join(" ")), { title: name });
  return articles;
}

/** Store `articles` oldest first, which is the order in which the server reads them. */
async function storeArticles(storyId, articles) {
  if (articles.length === 0) return;
  const stored = await addStoryArticles(storyId, articles);
  const repeatCount = stored.filter(({ repeated }) => repeated).length;
  const count = stored.length - repeatCount;
  showToast([count && t("added", { count }), repeatCount && t("added.repeats", { count: repeatCount })].filter(Boolean).join(" "));
  refreshState();
}
