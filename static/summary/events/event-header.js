// The current event's title and actions. A single article has neither.

import { getElement, setText } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { pushUndo } from "../../common/notices.js";
import { createRenderer, ignoreDoubleClick } from "../../common/render.js";
import { deleteEvent } from "../state/events.js";
import { getCurrentEvent, store } from "../state/store.js";
import { createEmbargoBadge, getEventName } from "./components.js";
import { openMergeDialog, openRenameDialog, openSplitDialog } from "./dialogs.js";
import { followEvent } from "./follow.js";

const ACTIONS = {
  "rename-event": openRenameDialog,
  "follow-event": followEvent,
  "merge-event": openMergeDialog,
  "split-event": openSplitDialog,
  "delete-event": (event) => pushUndo(t("event.deleted", { name: getEventName(event) }), deleteEvent(event)),
};

export function initEventHeader() {
  const renderBadge = createRenderer(getElement("event-badge"));
  for (const [id, action] of Object.entries(ACTIONS)) {
    getElement(id).addEventListener(
      "click",
      ignoreDoubleClick(() => action(getCurrentEvent())),
    );
  }

  return () => {
    const event = getCurrentEvent();
    getElement("event-header").hidden = !event || store.articles.length - store.ungroupedArticles.length < 2;
    if (!event) return;
    setText(getElement("event-title"), getEventName(event));
    getElement("event-title").title = getEventName(event);
    renderBadge(event.articles, () => createEmbargoBadge(event));
    setText(getElement("follow-event").lastElementChild, t(event.story ? "follow.open" : "follow"));
    getElement("merge-event").hidden = getElement("delete-event").hidden = store.events.length < 2;
    getElement("split-event").hidden = event.articles.length < 2;
  };
}
