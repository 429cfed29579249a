// The stories page. Data flows one way: a control sends a change, state.js reloads, and the views render.

import { closeDialogs } from "../common/dialog.js";
import { getElement } from "../common/dom.js";
import { describeError } from "../common/errors.js";
import { onLanguageChange, t } from "../common/i18n.js";
import { createErrorNotice } from "../common/notices.js";
import { initPage } from "../common/page.js";
import { createRenderer } from "../common/render.js";
import { openArticleDialog } from "./article-dialog.js";
import { initArticleInput } from "./article-input.js";
import { initArticleList } from "./articles.js";
import { initDetailLevel } from "./detail-level.js";
import { initExport } from "./export.js";
import { initFeeds } from "./feeds.js";
import { initHeading } from "./heading.js";
import { initOverview } from "./overview.js";
import { isUnseen, onStateChange, openStory, state } from "./state.js";
import cs from "./strings/cs.js";
import en from "./strings/en.js";
import { initSummary } from "./summary.js";
import { initTimeline } from "./timeline.js";
import { initTolls } from "./tolls.js";

initPage("stories", { en, cs });

// Each init function adds its listeners, and returns the function that renders its part of the page.
const renderOverview = initOverview();
const storyViews = [
  initHeading(),
  initExport(),
  initArticleInput(),
  initFeeds(),
  initArticleList(),
  initTolls(),
  initSummary(),
  initDetailLevel(),
  initTimeline(),
];
const renderError = createRenderer(getElement("page-error"));

function renderPage() {
  const { story, stories, updates } = state;
  const error = state.error ?? (story?.error && describeError(story));
  renderError([error?.message], () => error && createErrorNotice(error));
  getElement("overview").hidden = !stories;
  getElement("story").hidden = !story;
  if (stories) renderOverview();
  if (story) for (const renderView of storyViews) renderView(story);
  const unseenCount = story ? updates.filter(isUnseen).length : stories?.reduce((sum, { unseen }) => sum + unseen, 0);
  document.title = `${unseenCount ? `(${unseenCount}) ` : ""}${story?.query ?? t("page.stories")} – perex`;
}

/** The URL fragment is `#STORY`, or `#STORY/ARTICLE` in a link from the Atom feed. */
async function applyRoute() {
  const [storyId, articleId] = /^#(\d+)(?:\/(\d+))?$/.exec(location.hash)?.slice(1).map(Number) ?? [];
  closeDialogs();
  await openStory(storyId ?? null);
  getElement(state.story ? "query" : "overview-title").focus();
  scrollTo(0, 0);
  if (articleId && state.story) openArticleDialog({ article: { id: articleId } });
}

onLanguageChange(renderPage);
onStateChange(renderPage);
addEventListener("hashchange", applyRoute);
applyRoute();
