// The list of a story's articles, each with its state.

import { requestApi } from "../common/api.js";
import { getElement, h, setText } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { showError } from "../common/notices.js";
import { createBadge, createEffect, createRenderer } from "../common/render.js";
import { openArticleDialog } from "./article-dialog.js";
import { createDateLabel } from "./components.js";
import { getStoryPath, getStoryVersion, state } from "./state.js";

const PAGE_SIZE = 20;
const MAX_ARTICLES_PER_REQUEST = 1_000;

export function showExcludedArticles() {
  const checkbox = getElement("only-excluded");
  getElement("articles").open = checkbox.checked = true;
  checkbox.dispatchEvent(new Event("change"));
  checkbox.focus();
}

export function initArticleList() {
  const [panel, excludedCheckbox] = [getElement("articles"), getElement("only-excluded")];
  const [renderRows, onQueryChange, onStoryChange] = [createRenderer(getElement("article-list")), createEffect(), createEffect()];
  let [articles, limit, requestVersion] = [[], PAGE_SIZE, 0];
  const rerenderPanel = () => state.story && renderPanel(state.story);
  panel.addEventListener("toggle", rerenderPanel);
  getElement("show-excluded").addEventListener("click", showExcludedArticles);
  excludedCheckbox.addEventListener("change", rerenderPanel);
  getElement("more-articles").addEventListener("click", () => ((limit *= 3), rerenderPanel()));

  /** Loads one article more than `limit`, which shows whether there are further ones. */
  async function loadArticles() {
    const [version, loaded] = [++requestVersion, []];
    for (let page = null; loaded.length <= limit && !(page?.length < MAX_ARTICLES_PER_REQUEST); loaded.push(...page)) {
      const query = `set_aside=${excludedCheckbox.checked}&limit=${Math.min(limit + 1, MAX_ARTICLES_PER_REQUEST)}`;
      page = await requestApi(getStoryPath(`/articles?${query}${page ? `&before=${page.at(-1).id}` : ""}`));
    }
    if (version !== requestVersion) return;
    articles = loaded;
    rerenderPanel();
  }

  function renderPanel(story) {
    onStoryChange([story.id], () => {
      [articles, limit] = [[], PAGE_SIZE];
      excludedCheckbox.checked = false;
    });
    const excludedLabel = story.set_aside > 0 && t("count.aside", { count: story.set_aside });
    excludedCheckbox.checked &&= Boolean(excludedLabel);
    getElement("excluded-filter").hidden = !excludedLabel;
    panel.hidden = story.articles + story.waiting + story.set_aside === 0;
    setText(getElement("article-count"), [t("count.read", { count: story.articles }), excludedLabel].filter(Boolean).join(" · "));
    // A general feed brings hundreds that are off topic, so only the user's own articles are a warning.
    const excludedButton = getElement("show-excluded");
    excludedButton.hidden = !story.set_aside;
    excludedButton.classList.toggle("warn", story.own_set_aside > 0);
    setText(excludedButton, story.own_set_aside ? t("aside.own", { count: story.own_set_aside }) : t("aside.feeds", { count: story.set_aside }));
    if (!panel.open) return;
    onQueryChange([getStoryVersion(story), excludedCheckbox.checked, limit], () => loadArticles().catch(showError));
    renderRows([articles], () => articles.slice(0, limit).map(createArticleRow));
    getElement("more-articles").hidden = articles.length <= limit;
  }

  return renderPanel;
}

function createArticleRow(article) {
  const { id, title, opening, source, updates, state: articleState } = article;
  const attributes = { type: "button", class: "sentence", dir: "auto", "data-key": `article-${id}` };
  const stateLabel =
    articleState === "read"
      ? h("span", {}, updates ? t("count.updates", { count: updates }) : t("article.nothingNew"))
      : createBadge(t(`article.${articleState}`), articleState === "waiting" ? "" : "warn");
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("button", { ...attributes, onclick: () => openArticleDialog({ article }) }, title || `${opening}…`),
      h("p", { class: "origin" }, source && h("bdi", {}, source), createDateLabel(article), stateLabel),
    ),
  );
}
