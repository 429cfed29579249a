// An edit is `{kind, start, end, text}`: a span of an article that is pinned, struck, restored or unrevised.

import { countCodePoints, createCodePointSlicer } from "../../common/code-points.js";

// An edit survives a change of its sentence if more than this fraction of the sentence is unchanged.
const MIN_RETAINED_FRACTION = 1 / 3;

/** A pin and a strike exclude each other, also across repeats of one sentence. The other kinds are independent. */
export const isSelectionEdit = (kind) => kind === "pinned" || kind === "struck";

/** Return the sentence that contains the midpoint of `edit`, so that a changed first word does not matter. */
export function findEditedSentence(edit, sentences) {
  const midpoint = (edit.start + edit.end) / 2;
  return sentences.find(({ start, end }) => start <= midpoint && midpoint < end);
}

/** Return `edits` with offsets into `newText`. An edit is dropped only if its sentence is gone. */
export function remapEdits(edits, oldText, newText) {
  if (edits.length === 0 || oldText === newText) return edits;
  const changed = findChangedRange(oldText, newText);
  const sliceText = createCodePointSlicer(newText);
  return edits.flatMap((edit) => {
    const { start, end } = edit;
    if (end <= changed.start) return edit;
    if (start >= changed.end) return { ...edit, start: start + changed.delta, end: end + changed.delta };
    const relocated = relocateEdit(edit, newText);
    if (relocated) return relocated;
    // Both ends of the sentence remain if the change is inside it, and otherwise one of them.
    const remainder = {
      start: start < changed.start ? start : changed.end + changed.delta,
      end: end > changed.end ? end + changed.delta : changed.start,
    };
    const retainedLength = Math.max(0, changed.start - start) + Math.max(0, end - changed.end);
    if (retainedLength <= (end - start) * MIN_RETAINED_FRACTION) return [];
    return { ...edit, ...remainder, text: sliceText(remainder.start, remainder.end) };
  });
}

/** Return the range of `oldText` outside which both texts are equal, and the change in length, in code points. */
function findChangedRange(oldText, newText) {
  const minLength = Math.min(oldText.length, newText.length);
  let prefixLength = 0;
  while (prefixLength < minLength && oldText[prefixLength] === newText[prefixLength]) prefixLength++;
  let suffixLength = 0;
  while (suffixLength < minLength - prefixLength && oldText.at(-1 - suffixLength) === newText.at(-1 - suffixLength))
    suffixLength++;
  return {
    start: countCodePoints(oldText.slice(0, prefixLength)),
    end: countCodePoints(oldText.slice(0, oldText.length - suffixLength)),
    delta: countCodePoints(newText) - countCodePoints(oldText),
  };
}

function relocateEdit(edit, text) {
  const index = text.indexOf(edit.text);
  if (index < 0) return null;
  const start = countCodePoints(text.slice(0, index));
  return { ...edit, start, end: start + edit.end - edit.start };
}
