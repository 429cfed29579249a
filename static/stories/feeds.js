// A story's feeds, each with its polling state.

import { createLink, getElement, h, setText } from "../common/dom.js";
import { describeError } from "../common/errors.js";
import { formatDateTime, t } from "../common/i18n.js";
import { pushUndo } from "../common/notices.js";
import { createBadge, createIconButton, createRenderer, ignoreDoubleClick } from "../common/render.js";
import { getStoryPath, sendChange, state } from "./state.js";

const SKIP_COUNT_FIELDS = ["skipped_entries", "skipped_pages", "pruned_articles"];
const STATE_TONES = { checking: "", working: "good", malformed: "warn", failing: "accent" };

/** Add the feed at `link`, whose scheme may be absent or `feed:`. Resolves to null if that fails. */
export function followFeed(link, storyId = state.storyId) {
  const address = link.trim().replace(/^feed:(\/\/)?/i, "");
  const url = address.includes("://") ? address : `https://${address}`;
  getElement("feeds").open = true;
  return sendChange(getStoryPath("/feeds", storyId), { json: { url } }, t("feed.failed"));
}

export function initFeeds() {
  const [renderRows, renderCount] = [createRenderer(getElement("feed-list")), createRenderer(getElement("feed-count"))];
  getElement("feed-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await followFeed(getElement("feed-url").value)) event.target.reset();
  });
  getElement("poll").addEventListener("click", () => sendChange(getStoryPath("/poll"), { method: "POST" }, t("feed.poll.failed")));
  return (story) => {
    const { feeds, failing_feeds: failingCount } = story;
    const skipNotes = SKIP_COUNT_FIELDS.filter((field) => story[field]).map((field) => t(`feeds.${field}`, { count: story[field] }));
    getElement("feed-skips").hidden = skipNotes.length === 0;
    setText(getElement("feed-skips"), skipNotes.join(" "));
    getElement("poll").hidden = feeds.length === 0;
    renderRows([JSON.stringify(feeds)], () => feeds.map(createFeedRow));
    renderCount([feeds.length, failingCount], () => [
      feeds.length > 0 && h("span", { class: "muted" }, feeds.length),
      failingCount > 0 && createBadge(t("feeds.failing", { count: failingCount }), "warn"),
    ]);
  };
}

async function removeFeed({ id, url }) {
  const { storyId } = state;
  if (!(await sendChange(getStoryPath(`/feeds/${id}`), { method: "DELETE" }, t("delete.failed")))) return;
  pushUndo(t("feed.removed"), () => followFeed(url, storyId));
  getElement("feed-url").focus();
}

function createFeedRow(feed) {
  const { id, url, title, state: feedState, checked, due, stopped } = feed;
  const removeButton = createIconButton("close", "feed.remove", ignoreDoubleClick(() => removeFeed(feed)));
  removeButton.dataset.key = `feed-${id}`;
  const error = feedState === "failing" && describeError(feed);
  const time = error && !stopped ? t("feed.next", { time: formatDateTime(due) }) : checked && formatDateTime(checked);
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("b", { dir: "auto", title: url }, createLink(url, title ?? url)),
      h("p", { class: "row muted" }, createBadge(t(`feed.${stopped ? "stopped" : feedState}`), STATE_TONES[feedState]), feedState !== "checking" && time),
      error && h("p", { class: "muted", lang: error.lang }, error.message),
      feedState === "malformed" && h("p", { class: "muted" }, t("feed.malformed.hint")),
    ),
    removeButton,
  );
}
