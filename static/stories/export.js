// The export menu: the timeline in each format, and the URL of the Atom feed.

import { requestApi } from "../common/api.js";
import { getElement, setText } from "../common/dom.js";
import { copyText, createFormatRows, FILE_FORMATS } from "../common/export-menu.js";
import { t } from "../common/i18n.js";
import { createRenderer } from "../common/render.js";
import { getStoryPath, state } from "./state.js";

const exporter = {
  fetchDocument: (format) => requestApi(getStoryPath(`/export?format=${format}`), { parseResponse: (response) => response.blob() }),
  getTitle: () => state.story.query,
};

export function initExport() {
  const renderFormats = createRenderer(getElement("export-formats"));
  const atomField = getElement("atom");
  atomField.addEventListener("focus", () => atomField.select());
  getElement("copy-atom").addEventListener("click", () => copyText(atomField.value));
  return () => {
    renderFormats([], () => createFormatRows(FILE_FORMATS, exporter));
    atomField.defaultValue = location.origin + getStoryPath("/atom");
    setText(getElement("atom-hint"), t("atom.hint"));
  };
}
