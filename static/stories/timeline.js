// The updates, grouped by day and by article. Those added since the last visit come first.

import { hasTimeOfDay, splitLocalDateTime } from "../common/dates.js";
import { getElement, h, setText } from "../common/dom.js";
import { formatDateTime, formatTimeOfDay, t } from "../common/i18n.js";
import { createBadge, createButton, createEffect, createRenderer, getLanguageAttributes } from "../common/render.js";
import { normalizeForSearch, parseSearchTerms } from "../common/search.js";
import { openArticleDialog } from "./article-dialog.js";
import { showExcludedArticles } from "./articles.js";
import { getArticleTime, getSourceName } from "./components.js";
import { isUnseen, markAllSeen, state } from "./state.js";

const PAGE_SIZE = 100;
const REASON_TONES = { figure: "accent", denial: "warn" };

export function initTimeline() {
  const [renderUnseen, renderSeen, renderEmpty] = ["unseen-days", "seen-days", "no-updates"].map((id) => createRenderer(getElement(id)));
  const [searchField, orderSelect] = [getElement("find"), getElement("order")];
  const onStoryChange = createEffect();
  let limit = PAGE_SIZE;
  searchField.addEventListener("input", () => renderTimeline(state.story));
  orderSelect.addEventListener("change", () => renderTimeline(state.story));
  getElement("more-updates").addEventListener("click", () => ((limit *= 3), renderTimeline(state.story)));
  getElement("mark-seen").addEventListener("click", () => (markAllSeen(), getElement("timeline-title").focus()));

  function renderTimeline(story) {
    onStoryChange([story.id], () => ([limit, searchField.value] = [PAGE_SIZE, ""]));
    const { updates } = state;
    const matches = sortUpdates(filterUpdates(updates, searchField.value), orderSelect.value);
    const { true: unseen = [], false: seen = [] } = Object.groupBy(matches, isUnseen);
    const dependencies = [updates, state.lastSeenId, limit, searchField.value, orderSelect.value];
    renderUnseen(dependencies, () => createDayRows(unseen.slice(0, limit)));
    renderSeen(dependencies, () => createDayRows(seen.slice(0, Math.max(0, limit - unseen.length))));
    const emptyReason = matches.length === 0 && getEmptyReason(story, searchField.value);
    renderEmpty([emptyReason], () => emptyReason && createEmptyNote(emptyReason));
    getElement("unseen").hidden = unseen.length === 0;
    getElement("seen-title").hidden = unseen.length === 0 || seen.length === 0 || unseen.length >= limit;
    getElement("more-updates").hidden = matches.length <= limit;
    getElement("timeline-tools").hidden = updates.length < 10 && !searchField.value;
    setText(getElement("unseen-count"), t("unseen", { count: unseen.length }));
    setText(getElement("update-count"), updates.length > 0 ? t("count.updates", { count: updates.length }) : "");
  }

  return renderTimeline;
}

function filterUpdates(updates, query) {
  const terms = parseSearchTerms(query);
  if (terms.length === 0) return updates;
  const hasAllTerms = (text) => terms.every((term) => text.includes(term));
  return updates.filter(({ text, article }) => hasAllTerms(normalizeForSearch(`${text} ${article.source ?? ""}`)));
}

const groupByArticle = (updates) => [...Map.groupBy(updates, ({ article }) => article.id).values()];

/** Sort by article time. Within an article, updates stay in text order for either `order`. */
function sortUpdates(updates, order) {
  const groups = groupByArticle(updates)
    .map((group) => [group[0].article, group.toSorted((left, right) => left.start - right.start)])
    .sort(([left], [right]) => left.time.localeCompare(right.time) || left.id - right.id);
  return (order === "newest" ? groups.reverse() : groups).flatMap(([, group]) => group);
}

function createDayRows(updates) {
  const getLocalDate = ({ article }) => splitLocalDateTime(getArticleTime(article))[0];
  return [...Map.groupBy(updates, getLocalDate)].map(([date, dayUpdates]) =>
    h("li", { class: "day" }, h("h3", {}, formatDateTime(date)), h("div", {}, groupByArticle(dayUpdates).map(createArticleBlock))),
  );
}

function createArticleBlock(updates) {
  const [{ article }] = updates;
  const datetime = getArticleTime(article);
  const time = hasTimeOfDay(datetime) && formatTimeOfDay(datetime);
  const labels = [
    time && h("time", { datetime }, article.published ? time : t("undated", { time })),
    getSourceName(article) && h("bdi", {}, getSourceName(article)),
    article.late && createBadge(t("late")),
  ];
  return h("div", { class: "report" }, h("p", { class: "origin" }, labels), updates.map(createUpdateRow));
}

function createUpdateRow(update) {
  const attributes = { type: "button", class: "sentence", "data-key": `update-${update.id}`, title: t("source.show") };
  return h(
    "div",
    { class: ["update", update.is_rewrite && "rewrite", update.contradicted_by && "contradicted"].filter(Boolean).join(" ") },
    update.contradicted_by !== null && createBadge(t("contradicted"), "warn"),
    update.reason in REASON_TONES && createBadge(t(`reason.${update.reason}`), REASON_TONES[update.reason]),
    update.is_rewrite && createBadge(t("rewrite"), "warn"),
    h("button", { ...attributes, ...getLanguageAttributes(update.lang), onclick: () => openArticleDialog(update) }, update.text),
  );
}

function getEmptyReason({ updates, articles, waiting, set_aside: excludedCount, feeds }, query) {
  if (updates > 0 && query) return "unmatched";
  if (waiting > 0) return "reading";
  if (articles > 0) return "quiet";
  if (excludedCount > 0) return "aside";
  return feeds.length > 0 ? "listening" : "new";
}

function createEmptyNote(reason) {
  return [h("p", { class: "prose" }, t(`empty.${reason}`)), reason === "aside" && createButton("", showExcludedArticles, t("aside.show"))];
}
