// Small components that describe an event.

import { getToday, hasTimeOfDay, splitLocalDateTime } from "../../common/dates.js";
import { h } from "../../common/dom.js";
import { formatDateTime, formatTimeOfDay, t } from "../../common/i18n.js";
import { createBadge } from "../../common/render.js";
import { getEventSources, getEventTime, getEventTitle } from "../state/events.js";

export const getEventName = (event) => getEventTitle(event) || t("article.empty");

/** Return the first `limit` sources, and the number of the others. */
export function describeSources(event, limit) {
  const sources = getEventSources(event);
  return sources.slice(0, limit).join(", ") + (sources.length > limit ? ` +${sources.length - limit}` : "");
}

/** Return the time of day for an event of today, and otherwise the date. */
export function describeEventTime(event) {
  const time = getEventTime(event);
  const [date] = splitLocalDateTime(time);
  return hasTimeOfDay(time) && date === getToday() ? formatTimeOfDay(time) : formatDateTime(date);
}

export const hasEmbargo = ({ articles }) =>
  articles.some(({ warnings }) => warnings?.some(({ code }) => code === "embargo"));

export const createEmbargoBadge = (event) => hasEmbargo(event) && createBadge(t("event.embargo"), "warn");

/** Create the title, article count, sources and time of `event`, for a row in a list. */
export function createEventLabel(event) {
  const details = [t("count.articles", { count: event.articles.length }), describeSources(event, 2)]
    .filter(Boolean)
    .join(" · ");
  return [
    h("b", { dir: "auto" }, getEventName(event)),
    h(
      "span",
      { class: "event-details" },
      createEmbargoBadge(event),
      h("span", {}, details),
      h("time", {}, describeEventTime(event)),
    ),
  ];
}
