// The slider for a story's detail level.

import { getElement, setText } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { createEffect } from "../common/render.js";
import { getStoryPath, sendChange, state } from "./state.js";

export function initDetailLevel() {
  const [slider, notice] = [getElement("detail"), getElement("detail-changed")];
  const [onEditionChange, onDetailChange] = [createEffect(), createEffect()];
  let lastRequest = Promise.resolve();

  function renderLabel() {
    slider.ariaValueText = t(`detail.${slider.value}`);
    setText(getElement("detail-name"), slider.ariaValueText);
  }

  async function saveDetail(storyId, detail) {
    if (detail !== slider.valueAsNumber) return;
    const isSaved = await sendChange(getStoryPath("", storyId), { method: "PATCH", json: { detail } }, t("change.failed"));
    if (storyId !== state.story?.id) return;
    if (isSaved) notice.hidden = state.story.articles === 0;
    else slider.value = state.story.detail;
    renderLabel();
  }

  slider.addEventListener("input", renderLabel);
  // Requests are chained, so that the slider's last value is the one that is stored.
  slider.addEventListener("change", () => {
    lastRequest = lastRequest.then(saveDetail.bind(null, state.storyId, slider.valueAsNumber));
  });
  getElement("reread").addEventListener("click", () => {
    slider.focus();
    lastRequest = lastRequest.then(() => sendChange(getStoryPath("/reread"), { method: "POST" }, t("change.failed")));
  });

  return (story) => {
    getElement("detail-field").hidden = story.method === "thesis";
    onEditionChange([story.id, story.edition], () => (notice.hidden = true));
    if (document.activeElement !== slider) onDetailChange([story.id, story.detail], () => (slider.value = story.detail));
    renderLabel();
  };
}
