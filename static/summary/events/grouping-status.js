// Shows the progress of grouping, and then where the new articles went.

import { getElement, h } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { createErrorNotice, createNotice, showToast } from "../../common/notices.js";
import { createButton, createRenderer } from "../../common/render.js";
import { describePreparation } from "../components.js";
import { createProgressRow } from "../progress-row.js";
import { scrollToArticle } from "../sources/sources.js";
import {
  cancelGrouping,
  combineUngrouped,
  grouping,
  onArticlesGrouped,
  retryGrouping,
  separateUngrouped,
} from "../state/grouping.js";
import { importQueue } from "../state/imports.js";
import { DIGEST_ID, getCurrentEvent, getEvent, store } from "../state/store.js";
import { getEventName } from "./components.js";
import { moveWithUndo } from "./dialogs.js";
import { openView } from "./event-list.js";

/**
 * The user's latest addition, whose articles may arrive in several batches. `originId` is the view that was shown when
 * it began, and `viewId` the one that it last opened. `eventIds` are the events that its articles have joined.
 */
let addition = { eventIds: new Set() };

/** Call before the user adds articles. */
export function trackAddition() {
  const isContinued = importQueue.pendingJobs.length > 0 || store.ungroupedArticles.length > 0;
  const viewId = store.events.length > 0 ? store.selectedId : undefined;
  addition = { originId: viewId, viewId, eventIds: isContinued ? addition.eventIds : new Set() };
}

export function initGroupingStatus() {
  const progressRow = createProgressRow(cancelGrouping);
  const noticeContainer = h("div");
  const renderNotice = createRenderer(noticeContainer);
  progressRow.element.classList.add("delayed");
  getElement("grouping").append(progressRow.element, noticeContainer);
  onArticlesGrouped(showAssignments);

  return () => {
    const { error, isCancelled, groupedCount } = grouping;
    const count = store.ungroupedArticles.length;
    const isStopped = Boolean(error) || isCancelled;
    const status = { label: t("grouping", { count }), progress: groupedCount / (groupedCount + count) };
    progressRow.render(count > 0 && !isStopped && (describePreparation() ?? status));
    renderNotice(
      [isStopped && count, error?.message, Boolean(getCurrentEvent())],
      () => isStopped && createStoppedNotice(error, count),
    );
  };
}

function createStoppedNotice(error, count) {
  const title = t("grouping.stopped", { count });
  const notice = error ? createErrorNotice(error, { title }) : createNotice(h("strong", {}, title));
  const buttons = [
    createButton("small", retryGrouping, t("retry")),
    createButton("small", separateUngrouped, t("grouping.separate")),
    createButton(
      "small",
      () => combineUngrouped(getCurrentEvent()?.id),
      t(getCurrentEvent() ? "grouping.addHere" : "grouping.combine"),
    ),
  ];
  notice.firstChild.append(h("div", { class: "row" }, buttons));
  requestAnimationFrame(() => notice.scrollIntoView({ block: "nearest" }));
  return notice;
}

/** Open the event that the articles joined, or the digest if they joined several, unless the user has moved on. */
function showAssignments(assignments) {
  for (const { eventId } of assignments) addition.eventIds.add(eventId);
  const [{ eventId, articles, isNew }] = assignments;
  const hasMovedOn =
    (addition.viewId ?? store.selectedId) !== store.selectedId || document.activeElement.closest(".editor, dialog");
  if (hasMovedOn) {
    const name =
      assignments.length > 1 ? t("count.events", { count: assignments.length }) : getEventName(getEvent(eventId));
    showToast(t("grouping.added", { name }));
    return;
  }
  addition.viewId = addition.eventIds.size > 1 ? DIGEST_ID : eventId;
  if (matchMedia("(pointer: coarse)").matches) getElement("paste").blur();
  if (addition.viewId !== store.selectedId || isNew) openView(addition.viewId);
  if (addition.viewId === DIGEST_ID) return;
  scrollToArticle(articles[0].id);
  const origin = getEvent(addition.originId);
  if (origin && origin.id !== eventId) offerMoveToOrigin(articles, origin, isNew);
}

function offerMoveToOrigin(articles, origin, isNew) {
  const moveBack = () => moveWithUndo(articles, origin.id, t("move.done", { name: getEventName(origin) }));
  showToast(t(isNew ? "grouping.newEvent" : "grouping.otherEvent"), {
    actionLabel: t("grouping.moveBack"),
    onAction: moveBack,
  });
}
