// A story's query and progress, and the controls that edit or delete it.

import { requestApi } from "../common/api.js";
import { confirmDeletion, openDialog } from "../common/dialog.js";
import { getElement, h, setText } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { showError, showToast } from "../common/notices.js";
import { createSettingsForm } from "./settings.js";
import { getStoryPath, refreshState, state } from "./state.js";

export function initHeading() {
  const progress = getElement("progress");
  getElement("edit").addEventListener("click", openSettingsDialog);
  getElement("delete").addEventListener("click", () => {
    confirmDeletion(t("delete.ask"), t("delete.warning", { query: state.story.query }), deleteStory);
  });
  return ({ query, method, articles, waiting }) => {
    const isThesis = method === "thesis";
    const labels = [
      isThesis && t("method.thesis"),
      t("read", { count: articles }),
      waiting > 0 && t(isThesis ? "reading.model" : "reading", { count: waiting }),
    ];
    setText(getElement("query"), query);
    setText(progress, labels.filter(Boolean).join(" · "));
    progress.classList.toggle("busy", waiting > 0);
    progress.ariaBusy = waiting > 0;
  };
}

function openSettingsDialog() {
  const note = h("p", { class: "muted", role: "status" }, t("change.hint"));
  const dialog = openDialog("small", t("change.title"), note, createSettingsForm(state.story, "change.save", saveSettings));

  async function saveSettings(json) {
    try {
      await requestApi(getStoryPath(), { method: "PATCH", json });
      dialog.close();
      await refreshState();
    } catch (error) {
      Object.assign(note, { className: "notice error", lang: error.lang ?? "", textContent: error.message });
    }
  }
}

async function deleteStory() {
  try {
    await requestApi(getStoryPath(), { method: "DELETE" });
    location.replace("#");
    showToast(t("deleted"));
  } catch (error) {
    showError(error, { title: t("delete.failed") });
  }
}
