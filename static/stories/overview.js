// The form that creates a story, and the list of stories.

import { requestApi } from "../common/api.js";
import { getElement, h } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { showError } from "../common/notices.js";
import { createBadge, createRenderer, ignoreDoubleClick } from "../common/render.js";
import { createSettingsForm } from "./settings.js";
import { getStoryPath, state } from "./state.js";

const EXAMPLE_QUERIES = { en: "British sailors detained by Iran", cs: "Britští námořníci zadržení Íránem" };

export function initOverview() {
  const renderRows = createRenderer(getElement("story-list"));
  getElement("start").append(createSettingsForm({}, "start", createStory));
  for (const button of document.querySelectorAll("[data-example]")) {
    const lang = button.dataset.example;
    button.addEventListener("click", ignoreDoubleClick(() => createStory({ query: EXAMPLE_QUERIES[lang] }, lang)));
  }
  return () => {
    getElement("followed").hidden = state.stories.length === 0;
    renderRows([JSON.stringify(state.stories)], () => state.stories.map(createStoryRow));
  };
}

/** Create and open a story, with the example articles of `exampleLanguage` if given. Returns whether it succeeded. */
async function createStory(settings, exampleLanguage) {
  try {
    const { id } = await requestApi("/api/stories", { json: settings });
    if (exampleLanguage) {
      const { articles } = await requestApi(`/static/examples/${exampleLanguage}.json`);
      await requestApi(getStoryPath("/articles", id), { json: { articles } });
    }
    location.hash = id;
    return true;
  } catch (error) {
    showError(error, { title: t("start.failed") });
    return false;
  }
}

function createStoryRow({ id, query, updates, articles, unseen, failing_feeds: failingFeedCount }) {
  const counts = `${t("count.updates", { count: updates })} · ${t("count.articles", { count: articles })}`;
  return h(
    "li",
    {},
    h(
      "a",
      { href: `#${id}`, class: "row", "data-key": `story-${id}` },
      h("span", {}, h("b", { dir: "auto" }, query), h("span", { class: "muted" }, counts)),
      failingFeedCount > 0 && createBadge(t("feeds.failing", { count: failingFeedCount }), "warn"),
      unseen > 0 && createBadge(t("count.new", { count: unseen }), "accent"),
    ),
  );
}
