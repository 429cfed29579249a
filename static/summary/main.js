// The summary page. Data flows one way: a control changes the store, state/ derives requests, and the views render.

import { getElement } from "../common/dom.js";
import { onLanguageChange } from "../common/i18n.js";
import { initPage } from "../common/page.js";
import { initLengthControls } from "./controls/length.js";
import { initModelControls } from "./controls/model.js";
import { initTextOptions } from "./controls/text-options.js";
import { initDigest } from "./events/digest.js";
import { initEventHeader } from "./events/event-header.js";
import { initEventList } from "./events/event-list.js";
import { initGroupingStatus } from "./events/grouping-status.js";
import { initDisagreements } from "./output/disagreements.js";
import { initEditList } from "./output/edit-list.js";
import { initExport } from "./output/export.js";
import { initSummary } from "./output/summary.js";
import { initArticleInput } from "./sources/article-input.js";
import { initSources } from "./sources/sources.js";
import { notifyChange, onChange } from "./state/changes.js";
import { updateDigest } from "./state/digest.js";
import { updateGrouping } from "./state/grouping.js";
import { initImports } from "./state/imports.js";
import { initModels, updateStatusPolling } from "./state/models.js";
import { updateRequests } from "./state/results.js";
import { isDigestShown, openStore, store } from "./state/store.js";
import cs from "./strings/cs.js";
import en from "./strings/en.js";

initPage("summary", { en, cs });
await openStore();

function renderLayout() {
  const workspace = getElement("workspace");
  workspace.hidden = false;
  workspace.classList.toggle("empty", store.events.length === 0);
  workspace.classList.toggle("many-events", store.events.length > 1);
  workspace.classList.toggle("digest-shown", isDigestShown());
  workspace.classList.toggle("two-models", Boolean(store.secondModel));
}

// Each init function adds its listeners, and returns the function that renders its part of the page.
const views = [
  renderLayout,
  initEventList(),
  initEventHeader(),
  initDigest(),
  initLengthControls(),
  initModelControls(),
  initTextOptions(),
  initSummary(),
  initEditList(),
  initDisagreements(),
  initExport(),
  initArticleInput(),
  initGroupingStatus(),
  initSources(),
];

for (const listener of [updateGrouping, updateRequests, updateDigest, updateStatusPolling, ...views])
  onChange(listener);
onLanguageChange(notifyChange);
document.addEventListener("visibilitychange", notifyChange);
initImports();
initModels();
if (store.articles.length === 0) getElement("paste").focus({ preventScroll: true });
