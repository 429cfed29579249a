// The rows of an export menu, which copy or download a document in each format.

import { writeClipboard } from "./clipboard.js";
import { downloadBlob, h } from "./dom.js";
import { t } from "./i18n.js";
import { createIcon } from "./icons.js";
import { showError, showToast } from "./notices.js";

const FILE_EXTENSIONS = { text: "txt", markdown: "md", html: "html", docx: "docx" };
const MAX_FILE_NAME_WORDS = 6;

export const FILE_FORMATS = Object.keys(FILE_EXTENSIONS);

/**
 * Create one row for each of `formats`. `exporter.fetchDocument(format)` resolves to a Blob, and
 * `exporter.getTitle()` gives the words of the file name.
 */
export function createFormatRows(formats, exporter) {
  return formats.map((format) => {
    const formatName = t(`format.${format}`);
    const createActionButton = (key, action) => {
      const attributes = {
        type: "button",
        class: `button quiet small ${key}`,
        "aria-label": `${t(key)}: ${formatName}`,
      };
      return h("button", { ...attributes, onclick: () => action(exporter, format) }, createIcon(key), t(key));
    };
    return h(
      "li",
      {},
      h("span", {}, formatName),
      format !== "docx" && createActionButton("copy", copyDocument),
      format in FILE_EXTENSIONS && createActionButton("download", downloadDocument),
    );
  });
}

export const copyText = (text) => runExport(() => copyAndConfirm(Promise.resolve(text), ["text/plain"]));

export function copyDocument(exporter, format) {
  const mediaTypes = format === "html" ? ["text/plain", "text/html"] : ["text/plain"];
  return runExport(() =>
    copyAndConfirm(
      exporter.fetchDocument(format).then((blob) => blob.text()),
      mediaTypes,
    ),
  );
}

function downloadDocument(exporter, format) {
  return runExport(async () => {
    const words =
      exporter
        .getTitle()
        ?.match(/[\p{L}\p{M}\p{N}]+/gu)
        ?.slice(0, MAX_FILE_NAME_WORDS) ?? [];
    const baseName = ["perex", ...words].join("-").toLowerCase();
    downloadBlob(await exporter.fetchDocument(format), `${baseName}.${FILE_EXTENSIONS[format]}`);
  });
}

async function copyAndConfirm(textPromise, mediaTypes) {
  await writeClipboard(textPromise, mediaTypes);
  showToast(t("copied"));
}

async function runExport(action) {
  document.querySelector(".export-menu:popover-open")?.hidePopover();
  try {
    await action();
  } catch (error) {
    showError(error instanceof DOMException ? new Error(t("copy.refused")) : error, { title: t("export.failed") });
  }
}
