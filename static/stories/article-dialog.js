// An article's full text, with its updates marked and one span highlighted.

import { requestApi } from "../common/api.js";
import { createCodePointSlicer } from "../common/code-points.js";
import { closeDialogs, confirmDeletion, openDialog } from "../common/dialog.js";
import { createLink, h } from "../common/dom.js";
import { t } from "../common/i18n.js";
import { createIcon } from "../common/icons.js";
import { createNotice, showError } from "../common/notices.js";
import { createButton, getLanguageAttributes } from "../common/render.js";
import { createDateLabel } from "./components.js";
import { getStoryPath, sendChange, state } from "./state.js";

const LINE_BREAKS = /[\n\r\u2028\u2029]+/;

let isLoading = false;

/** `span` is `{article, start, end}`: an update, a toll's source or a summary's sentence. The offsets are optional. */
export async function openArticleDialog(span) {
  if (isLoading) return;
  isLoading = true;
  const path = getStoryPath(`/articles/${span.article.id}`);
  try {
    showArticle(await requestApi(path), span, path);
  } catch (error) {
    showError(error, { title: t("source.failed") });
  }
  isLoading = false;
}

function showArticle(article, span, path) {
  const updates = state.updates.filter((update) => update.article.id === article.id);
  const removeArticle = () => (closeDialogs(), sendChange(path, { method: "DELETE" }, t("delete.failed")));
  const includeArticle = () => (closeDialogs(), sendChange(`${path}/include`, { method: "POST" }, t("adding.failed")));
  const confirmRemoval = () => confirmDeletion(t("source.remove.ask"), t("source.remove.warning"), removeArticle);
  const textAttributes = { class: "prose source-text", tabindex: 0, role: "group", "aria-label": t("field.text") };
  const dialog = openDialog(
    "source",
    article.title || article.source || t("source.unnamed"),
    h(
      "div",
      { class: "row origin" },
      article.title && article.source && h("bdi", {}, article.source),
      createDateLabel(article),
      article.url && createLink(article.url, t("source.open")),
      createButton("quiet small push", confirmRemoval, createIcon("trash"), t("source.remove")),
    ),
    ["off_topic", "failed"].includes(article.state) &&
      createNotice(t(`source.${article.state}`), { action: createButton("small", includeArticle, t("source.include")) }),
    span.is_rewrite && createNotice([h("strong", {}, t("source.rewrite")), h("bdi", {}, span.text)]),
    h("div", { ...textAttributes, ...getLanguageAttributes(updates[0]?.lang ?? "") }, createMarkedText(article.text, updates, span)),
  );
  dialog.querySelector(".current")?.scrollIntoView({ block: "center" });
}

function createMarkedText(text, updates, currentSpan) {
  const sliceText = createCodePointSlicer(text);
  const spans = [...(currentSpan.end ? [currentSpan] : []), ...updates].sort((left, right) => left.start - right.start);
  const fragment = new DocumentFragment();
  const startParagraph = () => fragment.appendChild(h("p"));
  let [offset, paragraph] = [0, startParagraph()];
  const appendUnmarked = (unmarkedText) => {
    for (const [index, line] of unmarkedText.split(LINE_BREAKS).entries()) {
      if (index > 0) paragraph = startParagraph();
      paragraph.append(line);
    }
  };
  for (const span of spans) {
    if (span.start < offset) continue;
    appendUnmarked(sliceText(offset, span.start));
    paragraph.append(h("mark", { class: span === currentSpan && "current" }, sliceText(span.start, span.end)));
    offset = span.end;
  }
  appendUnmarked(sliceText(offset));
  return fragment;
}
