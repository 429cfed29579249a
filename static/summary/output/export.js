// Copying and downloading the summary. Both are possible only while it matches the controls.

import { requestApi } from "../../common/api.js";
import { getElement } from "../../common/dom.js";
import { copyDocument, createFormatRows, FILE_FORMATS } from "../../common/export-menu.js";
import { formatDateTime } from "../../common/i18n.js";
import { createRenderer } from "../../common/render.js";
import { getEventTitle } from "../state/events.js";
import { primary } from "../state/results.js";
import { getCurrentArticles, getCurrentEvent, store, updateSettings } from "../state/store.js";

const exporter = { fetchDocument, getTitle: () => getEventTitle(getCurrentEvent()) };

/** Return the body that reproduces `result` in an export, with each time as the page shows it. */
export const buildExportBody = ({ body, articles }) => ({
  ...body,
  published_labels: articles.map(({ published }) => (published ? formatDateTime(published) : null)),
});

export function initExport() {
  const [sourcesCheckbox, findingsCheckbox, menu] = ["with-sources", "with-findings", "export-menu"].map(getElement);
  const renderFormats = createRenderer(getElement("export-formats"));
  sourcesCheckbox.addEventListener("change", () => updateSettings({ withSources: sourcesCheckbox.checked }));
  findingsCheckbox.addEventListener("change", () => updateSettings({ withFindings: findingsCheckbox.checked }));
  getElement("copy").addEventListener("click", () => copyDocument(exporter, "text"));
  return () => {
    const isReady = primary.view.status === "ready";
    getElement("copy").disabled = getElement("export").disabled = !isReady;
    if (!isReady) menu.togglePopover(false);
    sourcesCheckbox.checked = store.withSources;
    // The comparison cites the sources, so it needs them.
    findingsCheckbox.checked = store.withSources && store.withFindings;
    findingsCheckbox.disabled = !store.withSources;
    findingsCheckbox.parentElement.hidden = getCurrentArticles().length < 2;
    renderFormats([], () => createFormatRows(["paragraph", ...FILE_FORMATS], exporter));
  };
}

/** Plain text needs no request, so it can be copied after the server has stopped. */
async function fetchDocument(format) {
  const { result } = primary.view;
  if (format === "paragraph") return new Blob([result.response.summary.replaceAll("\n", " ")]);
  if (format === "text" && !store.withSources) return new Blob([result.response.summary]);
  const compare = store.withSources && store.withFindings && result.articles.length > 1;
  const json = { ...buildExportBody(result), format, sources: store.withSources, compare };
  return requestApi("/api/export", { json, parseResponse: (response) => response.blob() });
}
