// The server's offsets count code points. JavaScript counts UTF-16 units, of which an emoji has two.

const SURROGATE_PAIR = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;

export const countCodePoints = (text) => text.length - (text.match(SURROGATE_PAIR)?.length ?? 0);

/** Return `(start, end) => string`, which slices `text` by code point offsets. */
export function createCodePointSlicer(text) {
  if (countCodePoints(text) === text.length) return (start, end) => text.slice(start, end);
  const codePoints = [...text];
  return (start, end) => codePoints.slice(start, end).join("");
}
