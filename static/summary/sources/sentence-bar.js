// The bar with the details of the sentence at the cursor, and its edit buttons.

import { getElement, h, setChildren } from "../../common/dom.js";
import { formatScore, t, translateElements } from "../../common/i18n.js";
import { createIcon } from "../../common/icons.js";
import { createIconButton, createRenderer } from "../../common/render.js";
import { createAttribution, describeLocation, EDIT_ICONS } from "../components.js";
import { cursor, getCursorSentence, moveCursor } from "../state/cursor.js";
import { getEditKinds, primary, toggleEdit } from "../state/results.js";
import { getArticle } from "../state/store.js";

export function initSentenceBar() {
  const bar = getElement("sentence-bar");
  const details = h("p", { class: "row", "aria-live": "polite" });
  const [pinButton, strikeButton, restoreButton] = Object.entries(EDIT_ICONS).map(([kind, iconName]) =>
    h(
      "button",
      { type: "button", class: "button small", value: kind, onclick: () => toggleEdit(getCursorSentence(), kind) },
      createIcon(iconName),
      h("span", { "data-t": `edit.${kind}` }),
    ),
  );
  const closeButton = createIconButton("close", "sentence.close", closeBar);
  setChildren(bar, details, h("div", { class: "row push" }, restoreButton, pinButton, strikeButton, closeButton));
  translateElements(bar);
  const renderDetails = createRenderer(details);

  bar.parentElement.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    if (bar.contains(target)) getCursorSpan()?.focus();
    else if (target.matches(".s")) closeBar();
  });

  return () => {
    const sentence = getCursorSentence();
    bar.hidden = !sentence;
    if (!sentence) return;
    const article = getArticle(sentence.articleId);
    const kinds = getEditKinds(article).get(sentence.key) ?? [];
    for (const button of [pinButton, strikeButton, restoreButton]) button.ariaPressed = kinds.includes(button.value);
    restoreButton.hidden =
      !sentence.furniture && !kinds.includes("restored") && document.activeElement !== restoreButton;
    strikeButton.hidden = Boolean(sentence.furniture);
    const description = describeSentence(sentence);
    renderDetails([article, description], () => [
      createAttribution(article),
      h("span", { class: "muted" }, description),
    ]);
  };
}

const getCursorSpan = () => getElement("articles").querySelector(".current");

function closeBar() {
  (cursor.returnTarget?.isConnected ? cursor.returnTarget : getCursorSpan())?.focus();
  moveCursor(null);
}

function describeSentence(sentence) {
  const { furniture, repeats, score, selected } = sentence;
  if (furniture) return t("sentence.boilerplate");
  const hasResult = Boolean(primary.view.result);
  return [
    describeLocation(sentence),
    hasResult && t("sentence.score", { score: formatScore(score) }),
    hasResult && selected && t("sentence.selected"),
    repeats !== undefined && t("sentence.repeats"),
  ]
    .filter(Boolean)
    .join(" · ");
}
