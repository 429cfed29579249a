// The length: presets, and an amount in any unit.

import { getElement, h, setChildren, setText } from "../../common/dom.js";
import { getLanguage, t, translateElements } from "../../common/i18n.js";
import { createEffect, setValue } from "../../common/render.js";
import { updateLength } from "../state/events.js";
import { findPreset, PRESETS } from "../state/length.js";
import { primary, withDebounce } from "../state/results.js";
import { getCurrentLength, store } from "../state/store.js";

// The slider covers the usual range. The text field accepts anything from `min` to `max`.
const COUNT_LIMITS = { min: 1, max: 1e9, isInteger: true };
const UNITS = {
  sentences: { ...COUNT_LIMITS, slider: { min: 1, max: 30, step: 1 } },
  words: { ...COUNT_LIMITS, slider: { min: 10, max: 600, step: 5 } },
  characters: { ...COUNT_LIMITS, slider: { min: 50, max: 2000, step: 10 } },
  percent: { min: 0.01, max: 100, slider: { min: 1, max: 100, step: 1 } },
  threshold: { min: 0, max: 1, slider: { min: 0, max: 1, step: 0.01 } },
};

// With an automatic length the controls show the number of selected sentences, and a change starts from there.
const getShownUnit = () => (getCurrentLength().unit === "auto" ? "sentences" : getCurrentLength().unit);

export function initLengthControls() {
  const [slider, amountField, unitSelect, reviseCheckbox] = [
    "length-slider",
    "length-amount",
    "length-unit",
    "revise",
  ].map(getElement);
  const radios = Object.keys(PRESETS).map((name) =>
    h("input", { type: "radio", name: "preset", value: name, onchange: () => updateLength(PRESETS[name]) }),
  );
  const createLabel = (radio) =>
    h(
      "label",
      { "data-t-title": `preset.${radio.value}.hint` },
      radio,
      h("span", { "data-t": `preset.${radio.value}` }),
    );
  setChildren(getElement("presets"), radios.map(createLabel));
  setChildren(
    unitSelect,
    Object.keys(UNITS).map((unit) => h("option", { value: unit })),
  );
  translateElements(getElement("toolbar"));

  const setAmount = (amount) => updateLength({ unit: getShownUnit(), [getShownUnit()]: amount });
  slider.addEventListener("input", () => setAmount(slider.valueAsNumber));
  unitSelect.addEventListener("change", () => updateLength({ unit: unitSelect.value }));
  reviseCheckbox.addEventListener("change", () => updateLength({ revise: reviseCheckbox.checked }));
  amountField.addEventListener("input", () => {
    const amount = parseAmount(amountField.value);
    if (amount === clampAmount(amount)) withDebounce(() => setAmount(amount));
  });
  amountField.addEventListener("change", () => commitAmount(parseAmount(amountField.value)));
  amountField.addEventListener("keydown", (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    commitAmount(Number((getShownAmount() + direction * UNITS[getShownUnit()].slider.step).toFixed(4)));
  });

  function commitAmount(amount) {
    if (!Number.isNaN(amount)) setAmount(clampAmount(amount));
    amountField.value = formatAmount(getShownAmount());
  }

  const onUnitChange = createEffect();
  return () => {
    const [length, unit] = [getCurrentLength(), getShownUnit()];
    onUnitChange([unit, store.selectedId, getLanguage()], () => {
      Object.assign(slider, UNITS[unit].slider);
      amountField.inputMode = UNITS[unit].isInteger ? "numeric" : "decimal";
      amountField.value = formatAmount(getShownAmount());
      unitSelect.title = t(`unit.${unit}.hint`);
    });
    for (const radio of radios) radio.checked = radio.value === findPreset(length);
    reviseCheckbox.checked = length.revise;
    for (const option of unitSelect.options) {
      setText(
        option,
        t(`unit.${option.value}`, { count: option.value === unit ? getShownAmount() : length[option.value] }),
      );
    }
    setValue(unitSelect, unit);
    setValue(slider, String(getShownAmount()));
    if (document.activeElement !== amountField) setValue(amountField, formatAmount(getShownAmount()));
  };
}

function getShownAmount() {
  const length = getCurrentLength();
  return (length.unit === "auto" && primary.view.result?.selectedSentences.length) || length[getShownUnit()];
}

const formatAmount = (amount) => amount.toLocaleString(getLanguage(), { useGrouping: false, maximumFractionDigits: 4 });

/**
 * Return the typed number, or NaN. A comma or a point is a decimal mark, except between thousands of an integer unit.
 * `<input type="number">` is no use here: it drops a comma unless the browser's own locale has one.
 */
function parseAmount(text) {
  const compact = text.replaceAll(/[\s%]/g, "");
  const hasThousands = UNITS[getShownUnit()].isInteger && /^\d{1,3}([.,]\d{3})+$/.test(compact);
  const normalized = hasThousands ? compact.replaceAll(/[.,]/g, "") : compact.replace(",", ".");
  return /^-?(\d+\.?\d*|\.\d+)$/.test(normalized) ? Number(normalized) : NaN;
}

function clampAmount(amount) {
  const { min, max, isInteger } = UNITS[getShownUnit()];
  return Math.min(max, Math.max(min, isInteger ? Math.round(amount) : amount));
}
