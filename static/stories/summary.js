// The summary of a story. It is computed only on request, since it may swap the model that another user has loaded.

import { requestApi } from "../common/api.js";
import { getElement, h, setText } from "../common/dom.js";
import { copyText } from "../common/export-menu.js";
import { t } from "../common/i18n.js";
import { createErrorNotice } from "../common/notices.js";
import { createEffect, createRenderer, getLanguageAttributes } from "../common/render.js";
import { openArticleDialog } from "./article-dialog.js";
import { createAttribution } from "./components.js";
import { getStoryPath, state } from "./state.js";

export function initSummary() {
  const [renderSentences, onEditionChange] = [createRenderer(getElement("summary-sentences")), createEffect()];
  let summary = {};
  getElement("summarise").addEventListener("click", requestSummary);
  getElement("hide-summary").addEventListener("click", () => {
    summary = {};
    renderSummary(state.story);
    getElement("summarise").focus();
  });
  getElement("copy-summary").addEventListener("click", () => copyText(summary.sentences.map(({ text }) => text).join("\n")));

  async function requestSummary() {
    if (summary.isPending) return;
    const requested = (summary = { sentences: summary.sentences, updateCount: state.story.updates, isPending: true });
    renderSummary(state.story);
    const result = await requestApi(getStoryPath("/summary")).then((sentences) => ({ sentences }), (error) => ({ error }));
    Object.assign(requested, result, { isPending: false });
    if (state.story) renderSummary(state.story);
  }

  function renderSummary(story) {
    onEditionChange([story.id, story.edition], () => (summary = {}));
    const { sentences, error, isPending } = summary;
    const newUpdateCount = sentences ? story.updates - summary.updateCount : 0;
    const staleNote = newUpdateCount > 0 ? t("soFar.stale", { count: newUpdateCount }) : "";
    getElement("story-summary").hidden = story.updates === 0;
    getElement("copy-summary").hidden = getElement("hide-summary").hidden = !sentences;
    setText(getElement("summarise"), t(sentences ? "soFar.again" : "soFar.make"));
    setText(getElement("summary-status"), isPending ? t("soFar.waiting") : staleNote);
    getElement("summary-status").classList.toggle("busy", Boolean(isPending));
    renderSentences([sentences, error], () =>
      error ? createErrorNotice(error, { title: t("soFar.failed") }) : sentences?.map(createSentenceRow),
    );
  }

  return renderSummary;
}

function createSentenceRow(sentence) {
  const attributes = { type: "button", class: "sentence", ...getLanguageAttributes(sentence.lang) };
  const button = h("button", { ...attributes, onclick: () => openArticleDialog(sentence) }, sentence.text);
  return h("div", { class: "update" }, button, createAttribution(sentence.article));
}
