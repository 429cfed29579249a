// The quantities for which the articles give different values.

import { getElement, h, setText } from "../../common/dom.js";
import { formatNumber, hasString, t } from "../../common/i18n.js";
import { createErrorNotice } from "../../common/notices.js";
import { createRenderer } from "../../common/render.js";
import { createQuotation } from "../components.js";
import { comparison, getComparison } from "../state/results.js";

export function initDisagreements() {
  const [section, banner] = [getElement("disagreements"), getElement("to-disagreements")];
  const renderList = createRenderer(getElement("disagreement-list"));
  banner.addEventListener("click", () => {
    section.scrollIntoView();
    getElement("disagreements-title").focus({ preventScroll: true });
  });

  return () => {
    const { disagreements = [], sentences, articles = [] } = getComparison() ?? {};
    // The summary column reports a server that does not respond.
    const error = comparison.view.error?.status ? comparison.view.error : null;
    banner.hidden = disagreements.length === 0;
    section.hidden = banner.hidden && !error;
    setText(banner.lastChild, t("disagreements.count", { count: disagreements.length }));
    renderList([JSON.stringify(disagreements), error, ...articles], () => [
      error && createErrorNotice(error, { title: t("disagreements.failed"), onRetry: comparison.retry }),
      disagreements.map((disagreement) => createDisagreement(disagreement, sentences)),
    ]);
  };
}

function createDisagreement({ subject, claims }, sentences) {
  const createSide = ([value, agreeingClaims]) =>
    h(
      "li",
      {},
      h("strong", { class: "quantity" }, formatNumber(value)),
      agreeingClaims.map((claim) =>
        h("div", { class: "claim" }, createQuotation(sentences[claim.sentence], claim.text)),
      ),
    );
  return h(
    "div",
    { class: "disagreement" },
    h("h4", { dir: "auto" }, hasString(`subject.${subject}`) ? t(`subject.${subject}`) : subject),
    h("ul", { class: "plain-list sides" }, [...Map.groupBy(claims, ({ value }) => value)].map(createSide)),
  );
}
