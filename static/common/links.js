// Distinguishing a pasted list of links from pasted text.

const LINK_START = /^(https?:\/\/|www\.)\S/i;
// A comma is valid inside a URL, so it separates two only where the second one starts.
const SEPARATOR = /\s+|[,;](?=https?:\/\/|www\.)/i;
const LIST_MARKER = /^(\(?\d+[.)]|\[\d+\]|[^\p{L}\p{N}])*/u;
const MARKDOWN_LINK = /\[[^[\]\n]*\]\((?=https?:)/gi;
const TRAILING_PUNCTUATION = /[.,;:!"'“”’>\]]/;
const MAX_LIST_CHARACTERS = 200_000;

/** Return the distinct URLs in `text` if it holds nothing else but bullets, numbering and separators, or null. */
export function parseLinkList(text) {
  if (text.length > MAX_LIST_CHARACTERS) return null;
  const tokens = text.replaceAll(MARKDOWN_LINK, "").split(SEPARATOR);
  const links = tokens.map((token) => token.replace(LIST_MARKER, "")).filter(Boolean);
  if (links.length === 0 || !links.every((link) => LINK_START.test(link))) return null;
  return [...new Set(links.map((link) => trimPunctuation(link).replace(/^www\./i, "https://$&")))];
}

/** A closing parenthesis stays if it closes one in the URL, as in `/wiki/Ostrava_(city)`. */
function trimPunctuation(link) {
  let unmatchedCount = link.split(")").length - link.split("(").length;
  let end = link.length;
  while (TRAILING_PUNCTUATION.test(link[end - 1]) || (link[end - 1] === ")" && unmatchedCount-- > 0)) end--;
  return link.slice(0, end);
}
