// The model lists, and the status of the chosen model.

import { getElement, h, setText } from "../../common/dom.js";
import { formatPercent, getLanguage, t } from "../../common/i18n.js";
import { createRenderer, setValue } from "../../common/render.js";
import { getPrimaryModel, getPrimaryModelStatus, models, preloadModel, PREPARING_STATES } from "../state/models.js";
import { withDebounce } from "../state/results.js";
import { store, updateSettings } from "../state/store.js";

export function initModelControls() {
  const [primarySelect, secondarySelect, statusLabel, twoModelsButton] = [
    "model",
    "second-model",
    "model-state",
    "two-models",
  ].map(getElement);
  const optionRenderers = [primarySelect, secondarySelect].map(createRenderer);

  // Arrow keys step through a closed list, and each step must not load a model.
  primarySelect.addEventListener("change", () => {
    const secondModel = primarySelect.value === store.secondModel ? getPrimaryModel() : store.secondModel;
    withDebounce(() => updateSettings({ model: primarySelect.value, secondModel }));
    if (store.articles.length === 0) preloadModel(store.model);
  });
  secondarySelect.addEventListener("change", () => updateSettings({ secondModel: secondarySelect.value }));
  getElement("use-second").addEventListener("click", () => {
    updateSettings({ model: store.secondModel, secondModel: null });
    twoModelsButton.focus();
  });
  twoModelsButton.addEventListener("click", () =>
    updateSettings({ secondModel: store.secondModel ? null : getDefaultSecondModel() }),
  );

  return () => {
    const catalogKey = JSON.stringify(models.list);
    for (const renderOptions of optionRenderers) renderOptions([catalogKey], createOptionGroups);
    for (const option of secondarySelect.options) option.toggleAttribute("hidden", option.value === getPrimaryModel());
    setValue(primarySelect, getPrimaryModel() ?? "");
    setValue(secondarySelect, store.secondModel ?? "");
    setText(getElement("main-model"), getModelLabel(models.list.find(({ name }) => name === getPrimaryModel())));
    twoModelsButton.ariaPressed = Boolean(store.secondModel);
    twoModelsButton.disabled = !getDefaultSecondModel();
    const status = getPrimaryModelStatus();
    statusLabel.dataset.state = status.state;
    getElement("device-note").hidden = !models.status?.device_note;
    setText(getElement("device-note").lastElementChild, models.status?.device_note ?? "");
    setText(statusLabel, models.default ? describeStatus(status) : "");
  };
}

/** `lead` is what a reporter would use without perex, and it needs no download. */
function getDefaultSecondModel() {
  const names = models.list.filter(({ name, ready }) => ready && name !== getPrimaryModel()).map(({ name }) => name);
  return names.includes("lead") ? "lead" : names[0];
}

const getLocalizedField = (model, field) => (getLanguage() === "cs" && model[`${field}_cs`]) || model[field];
const getModelLabel = (model) => (model ? getLocalizedField(model, "title") || model.name : "");

function createOptionGroups() {
  const groups = [...Map.groupBy(models.list, ({ group }) => group ?? "custom")].map(([group, members]) =>
    h("optgroup", { label: t(`model.group.${group}`) }, members.map(createOption)),
  );
  const legend = h("option", { class: "legend", value: "", disabled: true }, h("small", {}, t("model.legend")));
  return [h("button", { type: "button" }, h("selectedcontent")), legend, groups];
}

/** A browser that can't style a list shows an option's text on one line, with the separators. */
function createOption(model) {
  const createSeparator = (text) => h("span", { class: "separator" }, text);
  const label = getModelLabel(model);
  const metrics = model.ready ? describeMetrics(model) : t("model.untrained");
  return h(
    "option",
    { value: model.name, disabled: !model.ready },
    h("b", {}, label),
    label !== model.name && [createSeparator(" ("), h("code", {}, model.name), createSeparator(")")],
    metrics && [createSeparator(": "), h("small", { class: "metrics" }, metrics)],
    createSeparator(" – "),
    h("small", {}, getLocalizedField(model, "description")),
  );
}

/** `quality` is the model's ROUGE-2 divided by that of `lead`. A custom model has no measurements. */
function describeMetrics({ quality, milliseconds }) {
  const metrics = [
    quality && t("model.quality", { score: Math.round(100 * quality) }),
    milliseconds && t("model.speed", { milliseconds }),
  ];
  return metrics.filter(Boolean).join(" · ");
}

function describeStatus({ state, progress, device }) {
  const progressText = PREPARING_STATES.includes(state) && progress && formatPercent(progress);
  return [t(`state.${state}`), progressText || device?.toUpperCase()].filter(Boolean).join(" · ");
}
