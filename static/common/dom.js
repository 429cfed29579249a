// Creating and changing elements.

export const getElement = (id) => document.getElementById(id);

/**
 * Create an element, hyperscript style. String children become text nodes, so users' text is never markup.
 * Keys of `attributes` that start with `on` add listeners. Null, undefined and false are omitted.
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  setChildren(element, children);
  return element;
}

export function createSvgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Replace the children of `element`. Flattens nested arrays, and omits null, undefined, false and "". */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => isPresent(child) && child !== ""));
}

/** Set the text only if it differs: a live region would announce it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Create a link if `url` is http(s), and plain text for any other scheme, such as `javascript:`. */
export function createLink(url, ...children) {
  const isHttp = ["http:", "https:"].includes(URL.parse(url)?.protocol);
  return h(isHttp ? "a" : "span", isHttp ? { href: url, target: "_blank", rel: "noreferrer" } : {}, children);
}

export function downloadBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
