// Errors, confirmations and the undo stack.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { createButton, createIconButton, ignoreDoubleClick } from "./render.js";

const TOAST_MILLISECONDS = 3_000;
const ACTION_TOAST_MILLISECONDS = 8_000;
const UNDO_TOAST_MILLISECONDS = 20_000;
// After an undo, the action before it is offered too if it is at most this old.
const RECENT_ACTION_MILLISECONDS = 120_000;
const MAX_TOASTS = 4;
const MAX_UNDO_ACTIONS = 200;

export const toastContainer = h("div", { class: "toasts", "aria-live": "polite" });

const undoStack = [];
let undoToast = null;

/** Create a notice. `action` is a button, and `onDismiss` adds a close button. */
export function createNotice(content, { isError = false, action, onDismiss } = {}) {
  return h(
    "div",
    { class: isError ? "notice error" : "notice", role: isError && "alert" },
    h("div", { class: "notice-body" }, h("p", {}, content), action),
    onDismiss && createIconButton("close", "dismiss", onDismiss),
  );
}

/** Create a notice for `error`. `title` says what failed. `onRetry` adds a button, unless a retry can't succeed. */
export function createErrorNotice(error, { title, onRetry, onDismiss } = {}) {
  const content = [title && h("strong", {}, title), h("span", { lang: error.lang }, error.message)];
  const action = onRetry && error.isRetryable !== false && createButton("small", onRetry, t("retry"));
  return createNotice(content, { isError: true, action, onDismiss });
}

/** Show `error` above the page until it is dismissed, and return its element. */
export function showError(error, { title, onRetry } = {}) {
  const onDismiss = () => notice.remove();
  const notice = createErrorNotice(error, { title, onDismiss, onRetry: onRetry && (() => (onDismiss(), onRetry())) });
  return appendToast(notice);
}

/** Show a confirmation for a few seconds. `onAction` adds a button with `actionLabel`. */
export function showToast(text, { actionLabel, onAction } = {}) {
  const onDismiss = () => notice.remove();
  const action = onAction && createButton("small", () => (onDismiss(), onAction()), actionLabel);
  const notice = appendToast(createNotice(text, { action, onDismiss }));
  setTimeout(onDismiss, action ? ACTION_TOAST_MILLISECONDS : TOAST_MILLISECONDS);
}

/** Confirm an action with `text`, and push `onUndo` on the undo stack, which outlives the toast. */
export function pushUndo(text, onUndo) {
  undoStack.push({ text, onUndo, timestamp: Date.now() });
  if (undoStack.length > MAX_UNDO_ACTIONS) undoStack.shift();
  showUndoToast();
}

/** Return the text of the action that `undoLastAction` would undo, or undefined. */
const getUndoText = () => undoStack.at(-1)?.text;

function undoLastAction() {
  undoToast?.remove();
  undoStack.pop()?.onUndo();
  if (Date.now() - undoStack.at(-1)?.timestamp < RECENT_ACTION_MILLISECONDS) showUndoToast();
}

function showUndoToast() {
  const action = createButton("small", ignoreDoubleClick(undoLastAction), t("undo"));
  Object.assign(action, { title: "Ctrl+Z", ariaKeyShortcuts: "Control+Z Meta+Z" });
  undoToast?.remove();
  const notice = appendToast(createNotice(getUndoText(), { action, onDismiss: () => notice.remove() }));
  undoToast = notice;
  setTimeout(() => notice.remove(), UNDO_TOAST_MILLISECONDS);
}

function appendToast(notice) {
  [...toastContainer.children].find(({ textContent }) => textContent === notice.textContent)?.remove();
  toastContainer.append(notice);
  if (toastContainer.children.length > MAX_TOASTS) toastContainer.firstChild.remove();
  return notice;
}

addEventListener("keydown", (event) => {
  const isUndoKey = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  // A text field has its own undo history. An empty one yields only to a visible Undo button.
  const isTextField = typeof event.target.selectionStart === "number";
  if (!isUndoKey || undoStack.length === 0 || event.target.closest("dialog, .editor")) return;
  if (isTextField && (event.target.value || !undoToast?.isConnected)) return;
  event.preventDefault();
  undoLastAction();
});
