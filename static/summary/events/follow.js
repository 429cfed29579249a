// Turns an event into a followed story.

import { requestApi } from "../../common/api.js";
import { h, setChildren } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { createErrorNotice, showError } from "../../common/notices.js";
import { PAGE_URLS } from "../../common/page.js";
import { addStoryArticles } from "../../common/story-api.js";
import { hasText } from "../state/articles.js";
import { getEventTitle, updateEvent } from "../state/events.js";
import { serializeArticle } from "../state/request.js";
import { createTextField, openFormDialog } from "./dialogs.js";

/** Open the story of `event` with any articles that it lacks, or offer to create one if it has none. */
export async function followEvent(event) {
  try {
    if (await hasStory(event)) await openStory(event, event.story);
    else openFollowDialog(event);
  } catch (error) {
    showError(error, { title: t("follow.failed") });
  }
}

/** The story may have been deleted, and its ID given to another. */
async function hasStory({ story }) {
  const stories = story ? await requestApi("/api/stories") : [];
  return stories.some(({ id, query }) => id === story.id && query === story.query);
}

function openFollowDialog(event) {
  const { label, input } = createTextField(t("follow.label"), getEventTitle(event).replace(/…$/, ""));
  const errorContainer = h("div");
  let story = null;
  input.required = true;

  async function createStory() {
    try {
      story ??= await requestApi("/api/stories", { json: { query: input.value.toWellFormed() } });
      updateEvent(event.id, { story: { id: story.id, query: story.query } });
      await openStory(event, story);
      return true;
    } catch (error) {
      setChildren(errorContainer, createErrorNotice(error, { title: t("follow.failed") }));
      return false;
    }
  }

  openFormDialog(
    t("follow"),
    t("follow.submit"),
    [label, h("p", { class: "muted" }, t("follow.hint")), errorContainer],
    createStory,
  );
}

/** The server skips articles that the story already has. */
async function openStory(event, { id }) {
  await addStoryArticles(id, event.articles.filter(hasText).map(serializeArticle), { include: true });
  location.assign(`${PAGE_URLS.stories}#${id}`);
}
