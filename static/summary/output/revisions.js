// How a summary's line differs from its source sentence.

import { createCodePointSlicer } from "../../common/code-points.js";
import { h } from "../../common/dom.js";
import { translateElements } from "../../common/i18n.js";
import { createIcon } from "../../common/icons.js";
import { createButton, getLanguageAttributes, ignoreDoubleClick } from "../../common/render.js";
import { toggleEdit } from "../state/results.js";

// Unchanged text shows this many words on each side of a change.
const CONTEXT_WORDS = 3;

/** Create the source sentence with its deletions and insertions marked, and the button that undoes them. */
export function createRevisionList(sentence) {
  const undoRevisions = ignoreDoubleClick(() => toggleEdit(sentence, "unrevised"));
  const undoButton = createButton(
    "quiet small",
    undoRevisions,
    createIcon("undo"),
    h("span", { "data-t": "revision.undo" }),
  );
  const diff = h("p", getLanguageAttributes(sentence.lang), createDiff(sentence));
  return translateElements(
    h("div", { class: "revisions", role: "group", "data-t-label": "revision" }, diff, undoButton),
  );
}

function createDiff({ text, start: sentenceStart, revisions }) {
  const sliceText = createCodePointSlicer(text);
  let offset = 0;
  const parts = revisions.map(({ start, end, replacement }, index) => {
    const context = abbreviateContext(sliceText(offset, start - sentenceStart), {
      keepsStart: index > 0,
      keepsEnd: true,
    });
    const deleted = sliceText(start - sentenceStart, end - sentenceStart);
    offset = end - sentenceStart;
    return [context, deleted.length > 0 && h("del", {}, deleted), replacement.length > 0 && h("ins", {}, replacement)];
  });
  return [parts, abbreviateContext(sliceText(offset), { keepsStart: true, keepsEnd: false })];
}

function abbreviateContext(text, { keepsStart, keepsEnd }) {
  const words = text.split(/(?<=\S\s)(?=\S)/);
  if (words.length <= CONTEXT_WORDS * (keepsStart + keepsEnd) + 1) return text;
  return [
    keepsStart && words.slice(0, CONTEXT_WORDS).join(""),
    "…",
    keepsEnd && ` ${words.slice(-CONTEXT_WORDS).join("")}`,
  ];
}
