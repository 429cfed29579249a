// The searchable list of events. On a narrow screen it is a popover.

import { getElement, h, setText } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { createRenderer, reconcileChildren } from "../../common/render.js";
import { notifyChange } from "../state/changes.js";
import { searchEvents } from "../state/events.js";
import { DIGEST_ID, isDigestShown, selectView, store } from "../state/store.js";
import { createEventLabel } from "./components.js";

/** Show the event or the digest `id` from its top. */
export function openView(id) {
  getElement("event-menu").togglePopover(false);
  selectView(id);
  scrollTo(0, 0);
}

export function initEventList() {
  const [searchField, list, digestButton] = ["event-search", "event-list", "show-digest"].map(getElement);
  let rowsById = new Map();
  searchField.addEventListener("input", notifyChange);
  searchField.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    // Closing the popover focuses its button, which the same keystroke would press.
    event.preventDefault();
    list.querySelector("button")?.click();
  });
  // Tab stops once in the list, and the arrow keys move within it.
  list.addEventListener("keydown", (event) => {
    const siblingProperty = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!siblingProperty) return;
    event.preventDefault();
    event.target.closest("li")[siblingProperty]?.firstChild.focus();
  });
  digestButton.addEventListener("click", () => openView(DIGEST_ID));
  getElement("close-event-menu").addEventListener("click", () => getElement("event-menu").hidePopover());

  return () => {
    if (store.events.length < 2) searchField.value = "";
    const events = searchEvents(store.events, searchField.value);
    rowsById = new Map(events.map(({ id }) => [id, rowsById.get(id) ?? createEventRow(id)]));
    const tabStopId = rowsById.has(store.selectedId) ? store.selectedId : events[0]?.id;
    for (const event of events) rowsById.get(event.id).render(event, event.id === tabStopId);
    reconcileChildren(
      list,
      [...rowsById.values()].map(({ element }) => element),
    );
    getElement("no-events").hidden = events.length > 0;
    digestButton.ariaCurrent = isDigestShown();
    const countText = t("count.events", { count: store.events.length });
    for (const label of document.querySelectorAll(".event-count")) setText(label, countText);
  };
}

function createEventRow(id) {
  const button = h("button", { type: "button", class: "event-row", onclick: () => openView(id) });
  const renderLabel = createRenderer(button);

  function render(event, isTabStop) {
    button.tabIndex = isTabStop ? 0 : -1;
    const isCurrent = String(id === store.selectedId);
    renderLabel([event.title, ...event.articles], () => createEventLabel(event));
    if (button.ariaCurrent === isCurrent) return;
    button.ariaCurrent = isCurrent;
    if (id === store.selectedId) queueMicrotask(() => button.scrollIntoView({ block: "nearest" }));
  }

  return { element: h("li", {}, button), render };
}
