// The counts of dead, injured, missing and displaced: a card for each, which opens its history.

import { openDialog } from "../common/dialog.js";
import { getElement, h, setText } from "../common/dom.js";
import { formatDateTime, formatNumber, t } from "../common/i18n.js";
import { pushUndo } from "../common/notices.js";
import { createButton, createIconButton, createRenderer } from "../common/render.js";
import { openArticleDialog } from "./article-dialog.js";
import { createStepChart } from "./chart.js";
import { createAttribution, getArticleTime } from "./components.js";
import { getStoryPath, sendChange, state } from "./state.js";

const SUBJECTS = ["dead", "injured", "missing", "displaced"];
const MAX_COUNT = 10 ** 10;

const getStepTime = (step) => step.entered ?? getArticleTime(step.sources[0].article);
const setStruck = (subject, value, struck, storyId) =>
  sendChange(getStoryPath("/tolls/strike", storyId), { json: { subject, value, struck } }, t("change.failed"));
const setEntered = (subject, value, entered, storyId) =>
  sendChange(getStoryPath("/tolls/enter", storyId), { json: { subject, value, entered } }, t("change.failed"));

export function initTolls() {
  const renderCards = createRenderer(getElement("toll-list"));
  getElement("enter-count").addEventListener("click", () => openEntryDialog());
  getElement("show-struck").addEventListener("click", openStruckDialog);
  return ({ articles, struck }) => {
    getElement("tolls").hidden = articles + state.tolls.length + struck.length === 0;
    getElement("toll-list").hidden = state.tolls.length === 0;
    getElement("show-struck").hidden = struck.length === 0;
    setText(getElement("show-struck"), t("toll.struckCount", { count: struck.length }));
    renderCards([state.tolls], () => state.tolls.map(createTollCard));
  };
}

/** An entered count has no time on the story's timeline, and is drawn at that of the step before it. */
function createHistoryChart(history) {
  let time = Date.parse(history.find((step) => !step.entered)?.sources[0].article.time ?? history[0].entered);
  return createStepChart(history.map((step) => [(time = step.entered ? time : Date.parse(step.sources[0].article.time)), step.value]));
}

function createStepAttribution(step) {
  if (!step.entered) return createAttribution(step.sources[0].article);
  return h("span", { class: "origin" }, h("bdi", {}, t("toll.entered")), h("span", { class: "when" }, formatDateTime(step.entered)));
}

function openEntryDialog(selectedSubject = SUBJECTS[0]) {
  const options = SUBJECTS.map((subject) => h("option", { value: subject }, t(`toll.${subject}`)));
  const subjectSelect = Object.assign(h("select", { class: "input" }, options), { value: selectedSubject });
  const valueField = h("input", { class: "input", type: "number", min: 0, max: MAX_COUNT, step: 1, required: true });

  async function submitCount(event) {
    event.preventDefault();
    const [subject, value, { storyId }] = [subjectSelect.value, valueField.valueAsNumber, state];
    dialog.close();
    if (await setEntered(subject, value, true, storyId)) pushUndo(t("toll.set", { value }), () => setEntered(subject, value, false, storyId));
  }

  const dialog = openDialog(
    "small",
    t("toll.enter"),
    h("p", { class: "muted" }, t("toll.enter.hint")),
    h(
      "form",
      { class: "count-form", onsubmit: submitCount },
      h("label", { class: "field" }, h("span", {}, t("toll.subject")), subjectSelect),
      h("label", { class: "field" }, h("span", {}, t("toll.value")), valueField),
      h("button", { class: "button primary" }, t("change.save")),
    ),
  );
  valueField.focus();
}

function openStruckDialog() {
  function createStruckRow({ subject, value }) {
    const restoreButton = createButton("small", () => (dialog.close(), setStruck(subject, value, false)), t("toll.restore"));
    const label = h("s", { class: "toll-count" }, formatNumber(value));
    return h("li", {}, h("div", { class: "row" }, label, h("span", {}, t(`toll.${subject}`)), restoreButton));
  }

  const rows = h("ul", { class: "plain-list" }, state.story.struck.map(createStruckRow));
  const dialog = openDialog("history", t("toll.struckTitle"), h("p", { class: "muted" }, t("toll.struckHint")), rows);
}

function createCountLabel({ qualifier, value }) {
  const qualifierLabel = qualifier !== "exact" && h("small", {}, t(`qualifier.${qualifier}`), " ");
  return h("span", { class: "toll-count" }, qualifierLabel, formatNumber(value));
}

function createTollCard({ subject, history }) {
  const onclick = () => openHistoryDialog(subject, history);
  return h(
    "li",
    {},
    h(
      "button",
      { type: "button", class: "card toll", "data-key": subject, title: t("toll.open"), onclick },
      h("span", { class: "kicker" }, t(`toll.${subject}`)),
      createCountLabel(history.at(-1)),
      history.length > 1 && createHistoryChart(history),
      createStepAttribution(history.at(-1)),
    ),
  );
}

function openHistoryDialog(subject, history) {
  async function strikeCount({ value, entered }) {
    const { storyId } = state;
    const setRemoved = (isRemoved) => (entered ? setEntered(subject, value, !isRemoved, storyId) : setStruck(subject, value, isRemoved, storyId));
    dialog.close();
    if (await setRemoved(true)) pushUndo(t("toll.struck", { value }), () => setRemoved(false));
  }

  const axisLabels = [history[0], history.at(-1)].map((step) => h("span", {}, formatDateTime(getStepTime(step))));
  const dialog = openDialog(
    "history",
    t(`toll.${subject}`),
    history.length > 1 && h("figure", {}, createHistoryChart(history), h("figcaption", { class: "muted" }, axisLabels)),
    h("p", { class: "muted" }, t("toll.caution")),
    h("div", { class: "row" }, createButton("small", () => (dialog.close(), openEntryDialog(subject)), t("toll.enter"))),
    h("ol", { class: "plain-list" }, history.toReversed().map((step) => createStepRow(step, () => strikeCount(step)))),
  );
}

function createStepRow(step, onStrike) {
  const [firstSource, ...otherSources] = step.sources;
  const strikeButton = createIconButton("strike", "toll.strike", onStrike);
  return h(
    "li",
    {},
    h("div", { class: "row" }, createCountLabel(step), createStepAttribution(step), strikeButton),
    firstSource && createSourceButton(firstSource, step.text),
    otherSources.length > 0 &&
      h(
        "details",
        {},
        h("summary", { class: "muted" }, t("toll.others", { count: otherSources.length })),
        otherSources.map((source) => createSourceButton(source, createAttribution(source.article))),
      ),
  );
}

function createSourceButton(source, label) {
  const attributes = { type: "button", class: "sentence", dir: "auto", title: t("source.show") };
  return h("button", { ...attributes, onclick: () => openArticleDialog(source) }, label);
}
