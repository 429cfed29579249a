// Small components that several views of a story use.

import { h } from "../common/dom.js";
import { formatDateTime, t } from "../common/i18n.js";

/** Return the ISO 8601 date or UTC time that is displayed for `article`. */
export const getArticleTime = (article) => article.published ?? article.added;
export const getSourceName = (article) => article.source || article.title || null;

export function createDateLabel(article) {
  const time = formatDateTime(getArticleTime(article));
  return h("span", { class: "when" }, article.published ? time : t("undated", { time }));
}

export function createAttribution(article) {
  const name = getSourceName(article);
  return h("span", { class: "origin" }, name && h("bdi", {}, name), createDateLabel(article));
}
