// The digest: every event with two sentences and its sources, the most widely covered first.

import { requestApi } from "../../common/api.js";
import { getElement, h, setText } from "../../common/dom.js";
import { copyDocument, createFormatRows, FILE_FORMATS } from "../../common/export-menu.js";
import { t } from "../../common/i18n.js";
import { createIcon } from "../../common/icons.js";
import { createErrorNotice, createNotice } from "../../common/notices.js";
import { createButton, createRenderer, ignoreDoubleClick, reconcileChildren } from "../../common/render.js";
import { createSentenceButton, describePreparation } from "../components.js";
import { buildExportBody } from "../output/export.js";
import { createProgressRow } from "../progress-row.js";
import { cancelDigest, digest, getPendingEntries, retryDigest } from "../state/digest.js";
import { getPrimaryModel } from "../state/models.js";
import { getEvent, isDigestShown, store, updateSettings } from "../state/store.js";
import { createEmbargoBadge, describeEventTime, describeSources, getEventName, hasEmbargo } from "./components.js";
import { openView } from "./event-list.js";
import { followEvent } from "./follow.js";

const MAX_LISTED_SOURCES = 6;

const exporter = { fetchDocument, getTitle: () => t("digest") };

export function initDigest() {
  const sourcesCheckbox = getElement("digest-sources");
  const progressRow = createProgressRow(cancelDigest);
  const [renderFormats, renderNotice] = ["digest-formats", "digest-notice"].map((id) => createRenderer(getElement(id)));
  let rowsById = new Map();
  getElement("digest-status").append(progressRow.element);
  getElement("copy-digest").addEventListener("click", () => copyDocument(exporter, "text"));
  sourcesCheckbox.addEventListener("change", () => updateSettings({ digestWithSources: sourcesCheckbox.checked }));

  return () => {
    const { entries, haltError, isCancelled } = digest;
    getElement("digest").hidden = !isDigestShown();
    rowsById = new Map(entries.map(({ event: { id } }) => [id, rowsById.get(id) ?? createDigestRow(id)]));
    for (const entry of entries) rowsById.get(entry.event.id).render(entry);
    reconcileChildren(
      getElement("digest-list"),
      [...rowsById.values()].map(({ element }) => element),
    );
    const pendingCount = getPendingEntries().length;
    const isReady = pendingCount === 0 && entries.some(({ result }) => result);
    getElement("copy-digest").disabled = getElement("export-digest").disabled = !isReady;
    if (!isReady) getElement("digest-menu").togglePopover(false);
    getElement("digest-list").ariaBusy = !isReady;
    const status = {
      label: t("digest.progress", { count: pendingCount }),
      progress: 1 - pendingCount / entries.length,
    };
    progressRow.render(
      pendingCount > 0 && !haltError && !isCancelled && (describePreparation(getPrimaryModel()) ?? status),
    );
    renderNotice([haltError?.message, isCancelled], () => createHaltNotice(digest));
    const articleCount = store.articles.length - store.ungroupedArticles.length;
    setText(
      getElement("digest-count"),
      `${t("count.events", { count: store.events.length })} · ${t("count.articles", { count: articleCount })}`,
    );
    getElement("digest-credit").hidden = !store.articles.some(({ isExample }) => isExample);
    sourcesCheckbox.checked = store.digestWithSources;
    renderFormats([], () => createFormatRows(FILE_FORMATS, exporter));
  };
}

function createHaltNotice({ haltError, isCancelled }) {
  if (haltError) return createErrorNotice(haltError, { title: t("digest.failed"), onRetry: retryDigest });
  return (
    isCancelled && createNotice(t("summary.cancelled"), { action: createButton("small", retryDigest, t("retry")) })
  );
}

function createDigestRow(id) {
  const element = h("li", { class: "digest-event" });
  const renderContent = createRenderer(element);
  const render = ({ event, result, error }) =>
    renderContent([result, error, event.title, event.story, ...event.articles], () => {
      const count = event.articles.length;
      const titleButton = h(
        "button",
        { type: "button", dir: "auto", "data-key": `digest-${id}`, onclick: () => openView(id) },
        getEventName(event),
      );
      const followStory = ignoreDoubleClick(() => followEvent(getEvent(id)));
      return [
        h("p", { class: "coverage" }, h("b", {}, count), " ", t("digest.articles", { count })),
        h("h3", {}, titleButton),
        h(
          "div",
          { class: "digest-sentences" },
          error ? createErrorNotice(error) : result && createDigestSentences(result),
        ),
        h(
          "p",
          { class: "row muted" },
          createEmbargoBadge(event),
          h(
            "span",
            {},
            [describeSources(event, MAX_LISTED_SOURCES), describeEventTime(event)].filter(Boolean).join(" · "),
          ),
          createButton(
            "quiet small push",
            followStory,
            createIcon("follow"),
            t(event.story ? "follow.open" : "follow"),
          ),
        ),
      ];
    });
  return { element, render };
}

function createDigestSentences({ eventId, selectedSentences, omittedDenials }) {
  const createSourceButton = (sentence) =>
    createSentenceButton(sentence, sentence.line ?? sentence.text, () => openView(eventId));
  const createDenialNotice = (sentence) =>
    createNotice([h("strong", {}, t("denial.omitted")), createSourceButton(sentence)]);
  return [selectedSentences.map(createSourceButton), omittedDenials.map(createDenialNotice)];
}

function fetchDocument(format) {
  const getTitle = (event) =>
    `${hasEmbargo(event) ? `[${t("event.embargo")}] ` : ""}${getEventName(event)}`.toWellFormed();
  const events = digest.entries
    .filter(({ result }) => result)
    .map(({ event, result }) => ({ ...buildExportBody(result), title: getTitle(event) }));
  const json = { events, format, sources: store.digestWithSources };
  return requestApi("/api/digest/export", { json, parseResponse: (response) => response.blob() });
}
