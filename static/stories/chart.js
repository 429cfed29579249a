// A toll's history as a step chart whose value axis starts at zero.

import { createSvgElement } from "../common/dom.js";

const SIZE = 100;
// The last step starts before the right edge, so that the current value has a visible segment.
const LAST_STEP_X = 92;

/** `points` are `[timestamp, value]`, oldest first. If all have one timestamp, they are spaced evenly. */
export function createStepChart(points) {
  const [startTime, endTime] = [points[0][0], points.at(-1)[0]];
  const maxValue = Math.max(1, ...points.map(([, value]) => value));
  const getFraction = (time, index) =>
    endTime > startTime ? (time - startTime) / (endTime - startTime) : index / Math.max(1, points.length - 1);
  const vertices = points.map(([time, value], index) => [LAST_STEP_X * getFraction(time, index), SIZE * (1 - value / maxValue)]);
  const linePath = `M${vertices[0]}${vertices.map(([x, y]) => `H${x}V${y}`).join("")}H${SIZE}`;
  return createSvgElement(
    "svg",
    { class: "chart", viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", "aria-hidden": true },
    createSvgElement("path", { class: "area", d: `${linePath}V${SIZE}H0Z` }),
    createSvgElement("path", { class: "steps", d: linePath }),
    createSvgElement("path", { class: "dots", d: vertices.map((vertex) => `M${vertex}h0`).join("") }),
  );
}
