// A column for each model: the summary's size, its progress or notices, and its sentences.

import { getElement, h, setText } from "../../common/dom.js";
import { t } from "../../common/i18n.js";
import { createErrorNotice, createNotice } from "../../common/notices.js";
import { createButton, createRenderer } from "../../common/render.js";
import { createSentenceButton, describePreparation } from "../components.js";
import { createProgressRow } from "../progress-row.js";
import { getPrimaryModel } from "../state/models.js";
import { primary, secondary, toggleEdit } from "../state/results.js";
import { getCurrentArticles, store } from "../state/store.js";
import { createSentenceList } from "./sentence-list.js";

export function initSummary() {
  const renderPrimary = initColumn(getElement("main-column"), primary, secondary);
  const renderSecondary = initColumn(getElement("second-column"), secondary, primary);
  return () => {
    getElement("main-model").hidden = getElement("second-column").hidden = !store.secondModel;
    renderPrimary(getPrimaryModel());
    renderSecondary(store.secondModel);
  };
}

function initColumn(column, controller, otherController) {
  const sizeLabel = h("p", { class: "count", role: "status" });
  const noticeContainer = h("div", { class: "column-notice" });
  const progressRow = createProgressRow(controller.cancel);
  const sentenceList = createSentenceList({ showsComparison: controller === primary });
  const renderNotices = createRenderer(noticeContainer);
  column.append(
    h("div", { class: "column-status" }, sizeLabel, progressRow.element),
    noticeContainer,
    sentenceList.element,
  );

  return (model) => {
    const { status, result, error } = controller.view;
    const isPending = status === "pending";
    sentenceList.element.ariaBusy = isPending;
    sentenceList.element.classList.toggle("stale", status !== "ready");
    sizeLabel.classList.toggle("over", Boolean(result?.response.over_length));
    setText(sizeLabel, result ? describeSize(result) : "");
    // With a stale summary on show, the style sheet delays the row so that a quick response does not make it flash.
    progressRow.element.classList.toggle("delayed", Boolean(result));
    progressRow.render(isPending && (describePreparation(model) ?? { label: t("waiting") }));
    const warningKey =
      result && JSON.stringify([listWarnings(result), result.omittedDenials.map(({ key, text }) => key + text)]);
    renderNotices([isPending ? "ready" : status, error?.message, warningKey], () => createNotices(controller));
    sentenceList.render(result, otherController.view.result);
  };
}

function describeSize({ response, selectedSentences, options }) {
  const counts = { sentences: selectedSentences.length, words: response.words, characters: response.characters };
  const describeCount = ([unit, count]) =>
    options[unit] && unit !== "sentences"
      ? t(`count.${unit}.of`, { count: options[unit], used: count })
      : t(`count.${unit}`, { count });
  return Object.entries(counts).map(describeCount).join(" · ");
}

function listWarnings({ response, body }) {
  return [
    response.over_length && t(body.pinned ? "over.pinned" : "over"),
    response.below_threshold && t("belowThreshold"),
    response.focus_found === false && t("focus.missing", { focus: body.focus }),
  ].filter(Boolean);
}

function createNotices({ view: { status, result, error }, retry }) {
  if (status === "failed") return createErrorNotice(error, { title: t("summary.failed"), onRetry: retry });
  if (status === "cancelled")
    return createNotice(t("summary.cancelled"), { action: createButton("small", retry, t("retry")) });
  if (status === "idle") return getCurrentArticles().length > 0 && createNotice(t("summary.noText"));
  return (
    result && [
      listWarnings(result).map((warning) => createNotice(warning)),
      result.omittedDenials.map(createDenialNotice),
    ]
  );
}

function createDenialNotice(sentence) {
  const action = createButton("small", () => toggleEdit(sentence, "pinned"), t("denial.add"));
  return createNotice([h("strong", {}, t("denial.omitted")), createSentenceButton(sentence, sentence.text)], {
    action,
  });
}
