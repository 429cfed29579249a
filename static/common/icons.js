import { createSvgElement } from "./dom.js";

// One stroked path each, on a 20 by 20 grid.
const PATHS = {
  add: "M10 4v12M4 10h12",
  check: "M4 10.5l4 4 8-9",
  close: "M5 5l10 10M15 5L5 15",
  columns: "M3 4h14v12H3zM10 4v12",
  copy: "M7 7h10v10H7zM13 4V3H3v10h1",
  digest: "M3 4h14v12H3zM6 7.5h8M6 10.5h3M6 13h3M11.5 10.5H14V13h-2.5z",
  download: "M10 3v10M6 9l4 4 4-4M4 17h12",
  edit: "M3 17l1-4 9.5-9.5 3 3L7 16zM11.5 5.5l3 3",
  file: "M5 2.5h6l4 4v11H5zM11 2.5v4h4",
  fold: "M4 5h12M4 10h12M4 15h12",
  follow: "M5 14V9a5 5 0 0110 0v5l1.5 1.5h-13zM8.5 18h3",
  heat: "M4 16v-4M8 16V5M12 16V9M16 16V3",
  link: "M8 12l4-4M9 5.5l1-1a3.9 3.9 0 015.5 5.5l-1 1M11 14.5l-1 1A3.9 3.9 0 014.5 10l1-1",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 016 0v3",
  merge: "M3 5h3l5 5h6M3 15h3l5-5M14 7l3 3-3 3",
  moon: "M16.5 12A7 7 0 018 3.5a7 7 0 108.5 8.5z",
  move: "M9 4H4v12h5M8 10h9M14 7l3 3-3 3",
  pin: "M7 3h6M8 3v5l-3 4h10l-3-4V3M10 12v5.5",
  split: "M3 10h5l5-5h4M8 10l5 5h4M15 3l2 2-2 2M15 13l2 2-2 2",
  strike: "M3 10h14M13.5 5.5C13 4 11.7 3.5 10 3.5c-3.5 0-4.5 3-2.5 4.3M6.3 14c.5 1.7 2 2.5 3.9 2.5 2.8 0 4.2-2 3.4-4",
  sun: "M10 7a3 3 0 100 6 3 3 0 000-6zM10 2v1.5M10 16.5V18M2 10h1.5M16.5 10H18M4.3 4.3l1.1 1.1M14.6 14.6l1.1 1.1M4.3 15.7l1.1-1.1M14.6 5.4l1.1-1.1",
  trash: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5L6 17h8l1-11.5",
  undo: "M7 4L3.5 7.5 7 11M4 7.5h8a4.25 4.25 0 010 8.5H8",
  up: "M10 16V4M5 9l5-5 5 5",
  warning: "M10 3l8 14H2zM10 8.5v3.5M10 14.5v.1",
};

export function createIcon(name) {
  const attributes = { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" };
  return createSvgElement("svg", attributes, createSvgElement("path", { d: PATHS[name] }));
}

/** Prepend its icon to each `data-icon` element under `root`. */
export function addIcons(root) {
  for (const element of root.querySelectorAll("[data-icon]")) element.prepend(createIcon(element.dataset.icon));
}
