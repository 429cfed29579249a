// Helpers for views, which are called on every state change and touch only what differs.

import { h, setChildren } from "./dom.js";
import { getLanguage, t } from "./i18n.js";
import { createIcon } from "./icons.js";

const RIGHT_TO_LEFT_LANGUAGES = new Set(["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"]);

/** Return `lang` and `dir` attributes. `dir="auto"` alone fails on a Hebrew sentence that starts with a Latin name. */
export const getLanguageAttributes = (lang) => ({ lang, dir: RIGHT_TO_LEFT_LANGUAGES.has(lang) ? "rtl" : "auto" });

/** Return `(dependencies, callback)`, which runs `callback` only if a dependency differs from the previous call's. */
export function createEffect() {
  let previous = null;
  return (dependencies, callback) => {
    if (previous?.length === dependencies.length && dependencies.every((value, index) => value === previous[index]))
      return;
    previous = dependencies;
    callback();
  };
}

/**
 * Return `(dependencies, createChildren)`, which refills `element` if a dependency or the language has changed.
 * The focus returns to the control with the same `data-key`, since an update can arrive at any keystroke.
 */
export function createRenderer(element) {
  const runEffect = createEffect();
  return (dependencies, createChildren) =>
    runEffect([...dependencies, getLanguage()], () => {
      const focusedKey = element.contains(document.activeElement) && document.activeElement.dataset.key;
      setChildren(element, createChildren());
      if (focusedKey) focusByKey(focusedKey);
    });
}

export const focusByKey = (key) =>
  document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });

/** Make `elements` the children of `parent`, without moving those that are already in position. */
export function reconcileChildren(parent, elements) {
  const retained = new Set(elements);
  for (const child of [...parent.children]) if (!retained.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const element of elements) {
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

/** Set the value only if it differs: an assignment moves the caret. */
export function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

/** Wrap a click listener so that it skips the second click of a double click, whose target may have changed. */
export const ignoreDoubleClick = (listener) => (event) => {
  if (event.detail < 2) listener(event);
};

/** Create a button. `variant` holds further classes: `primary`, `quiet`, `small`. */
export const createButton = (variant, onclick, ...children) =>
  h("button", { type: "button", class: `button ${variant}`, onclick }, children);

/** Create a button that shows only an icon. `labelKey` names the string of its tooltip and accessible name. */
export function createIconButton(iconName, labelKey, onclick) {
  const labels = { title: t(labelKey), "aria-label": t(labelKey), "data-t-title": labelKey, "data-t-label": labelKey };
  return h("button", { type: "button", class: "button quiet small", ...labels, onclick }, createIcon(iconName));
}

/** `tone` is `good`, `warn` or `accent`. */
export const createBadge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
