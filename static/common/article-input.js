// The parts of adding articles that both pages share: the clipboard, the submit keys and the list of imports.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { parseLinkList } from "./links.js";
import { createErrorNotice } from "./notices.js";
import { createButton, createIconButton, createRenderer, ignoreDoubleClick } from "./render.js";

const MAX_PROGRESS_ROWS = 4;

/** Return `{text, files}` of a paste event, without the picture of the text that Word adds beside it. */
export function readPasteEvent({ clipboardData }) {
  const text = clipboardData.getData("text/plain");
  return { text, files: [...clipboardData.files].filter(({ type }) => !(text && type.startsWith("image/"))) };
}

/** Submit the form of `textarea` on Ctrl+Enter, and on Enter alone if it holds only links. */
export function submitOnEnter(textarea) {
  textarea.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || parseLinkList(textarea.value))) return;
    event.preventDefault();
    textarea.form.requestSubmit();
  });
}

/** Return `(queue)`, which renders the failed and pending jobs of an ImportQueue into `container`. */
export function createImportList(container) {
  const [failureList, progressList] = [0, 1].map(() => h("ul", { class: "plain-list" }));
  const [renderFailures, renderProgress] = [failureList, progressList].map(createRenderer);
  const shownErrors = new WeakSet();
  container.append(failureList, progressList);

  return (queue) => {
    const { failedEntries, pendingJobs } = queue;
    const errors = failedEntries.map(({ error }) => error);
    renderFailures(errors, () => [
      failedEntries.length > 1 && createFailureCountRow(queue),
      failedEntries.map((entry) => createFailureRow(queue, entry)),
    ]);
    renderProgress(pendingJobs, () => [
      pendingJobs.length > 1 && createProgressCountRow(queue),
      pendingJobs.slice(0, MAX_PROGRESS_ROWS).map((job) => createProgressRow(queue, job)),
    ]);
    // On a phone the list can be far outside the viewport.
    const unseenErrors = errors.filter((error) => !shownErrors.has(error));
    if (unseenErrors.length > 0)
      requestAnimationFrame(() => failureList.lastChild?.scrollIntoView({ block: "nearest" }));
    for (const error of unseenErrors) shownErrors.add(error);
  };
}

function createFailureRow(queue, { job, error }) {
  const notice = createErrorNotice(error, {
    title: t("import.failed", { name: job.name }),
    onRetry: () => queue.addJobs([job]),
    onDismiss: () => queue.cancelJobs([job]),
  });
  return h("li", {}, notice);
}

function createFailureCountRow(queue) {
  const jobs = queue.failedEntries.map(({ job }) => job);
  const dismissButton = createButton("quiet small", () => queue.cancelJobs(jobs), t("import.dismissAll"));
  return h("li", { class: "import-row" }, h("b", {}, t("import.failedCount", { count: jobs.length })), dismissButton);
}

function createProgressRow(queue, job) {
  const cancelButton = createIconButton(
    "close",
    "import.cancel",
    ignoreDoubleClick(() => queue.cancelJobs([job])),
  );
  cancelButton.dataset.key = `import-${job.id}`;
  return h(
    "li",
    { class: "import-row" },
    h("span", { class: "busy" }, t("import.reading", { name: job.name })),
    cancelButton,
  );
}

function createProgressCountRow(queue) {
  const cancelButton = createButton("quiet small", () => queue.cancelJobs(queue.pendingJobs), t("import.cancelAll"));
  cancelButton.dataset.key = "import-all";
  return h(
    "li",
    { class: "import-row" },
    h("b", {}, t("import.pendingCount", { count: queue.pendingJobs.length })),
    cancelButton,
  );
}
