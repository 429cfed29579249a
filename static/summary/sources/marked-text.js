// An article's text with one element for each sentence. A new result changes only their classes.

import { createCodePointSlicer } from "../../common/code-points.js";
import { getElement, h, setChildren } from "../../common/dom.js";
import { formatScore, getLanguage, t } from "../../common/i18n.js";
import { createEffect, getLanguageAttributes } from "../../common/render.js";
import { cursor, moveCursor } from "../state/cursor.js";
import { getArticleSentences, getEditKinds, primary, secondary, toggleEdit } from "../state/results.js";

// The browser lays out only the blocks in view, which keeps a 300-page report responsive.
const BLOCK_SENTENCES = 40;
const PREVIEW_CHARACTERS = 20_000;
const KEY_STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, Home: -Infinity, End: Infinity };
const EDIT_KEYS = { p: "pinned", s: "struck" };

export function createMarkedText() {
  const element = h("div", { class: "prose marked", onclick, onkeydown, onfocusin });
  const [onTextChange, onMarksChange] = [createEffect(), createEffect()];
  let sentences = [];
  let spans = [];
  let tabStop = null;

  const findSpanIndex = (target) => spans.indexOf(target.closest(".s"));

  function onclick({ target }) {
    if (findSpanIndex(target) >= 0 && getSelection().isCollapsed)
      focusSentence(findSpanIndex(target), { returnTarget: null });
  }

  function onfocusin({ target }) {
    const sentence = sentences[findSpanIndex(target)];
    if (sentence && sentence.key !== cursor.key && target.matches(":focus-visible")) moveCursor(sentence);
  }

  function onkeydown(event) {
    const index = findSpanIndex(event.target);
    if (index < 0 || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (event.key in KEY_STEPS) {
      const isMirrored = element.dir === "rtl" && ["ArrowLeft", "ArrowRight"].includes(event.key);
      const nextIndex = Math.min(spans.length - 1, Math.max(0, index + KEY_STEPS[event.key] * (isMirrored ? -1 : 1)));
      focusSentence(nextIndex);
      spans[nextIndex].scrollIntoView({ block: "nearest" });
    } else if (event.key in EDIT_KEYS) toggleEdit(sentences[index], EDIT_KEYS[event.key]);
    else if (event.key === "Enter") {
      moveCursor(sentences[index]);
      getElement("sentence-bar").querySelector("button:not([hidden])").focus();
    } else return;
    event.preventDefault();
  }

  function focusSentence(index, cursorOptions) {
    moveCursor(sentences[index], cursorOptions);
    spans[index].focus({ preventScroll: true });
  }

  /** A roving tabindex: Tab stops once in each article, and the arrow keys move within it. */
  function setTabStop(span) {
    if (span === tabStop) return;
    tabStop?.removeAttribute("aria-describedby");
    if (tabStop) tabStop.tabIndex = -1;
    tabStop = span;
    span.tabIndex = 0;
    span.setAttribute("aria-describedby", "sentence-keys");
  }

  function render(article, maxScore) {
    sentences = getArticleSentences(article);
    const lang = sentences[0]?.lang;
    const boundaryHash = sentences.reduce((hash, { start, end }) => (hash * 31 + start * 7 + end) | 0, 0);
    onTextChange([article.text, boundaryHash, lang ?? getLanguage()], () => {
      Object.assign(element, getLanguageAttributes(lang ?? ""));
      spans = sentences.map(({ text }) => h("span", { class: "s" }, text));
      setChildren(
        element,
        spans.length > 0 ? createBlocks(article.text, sentences, spans) : createPreview(article.text),
      );
      if (spans.length > 0) setTabStop(spans[0]);
    });
    const cursorKey = cursor.articleId === article.id && cursor.key;
    const results = [primary.view.result, secondary.view.result];
    onMarksChange([spans, ...results, article.edits, cursorKey, maxScore, getLanguage()], () => {
      const editKinds = getEditKinds(article);
      const [primaryKeys, secondaryKeys] = results.map((result) => getSelectedKeys(result, article));
      sentences.forEach((sentence, index) => {
        const { key } = sentence;
        const marks = [
          secondaryKeys.has(key) && "second-choice",
          key === cursorKey && "current",
          sentence.furniture && "boilerplate",
        ];
        setSpanClasses(spans[index], primaryKeys.has(key), [...marks, ...(editKinds.get(key) ?? [])]);
        if (maxScore) setSpanHeat(spans[index], sentence.score, maxScore);
        if (key === cursorKey) setTabStop(spans[index]);
      });
    });
  }

  function revealCursor() {
    const span = element.querySelector(".current");
    span?.focus({ preventScroll: true });
    // The first scroll lays out the nearby blocks, whose heights were estimates.
    span?.scrollIntoView({ block: "center" });
    requestAnimationFrame(() => span?.scrollIntoView({ block: "center" }));
  }

  return { element, render, revealCursor };
}

const getSelectedKeys = (result, article) =>
  new Set(
    result
      ?.getSentences(article)
      .filter(({ selected }) => selected)
      .map(({ key }) => key),
  );

function setSpanClasses(span, isSelected, marks) {
  const className = ["s", isSelected && "selected", ...marks].filter(Boolean).join(" ");
  if (span.className === className) return;
  span.className = className;
  span.role = isSelected ? "mark" : null;
}

function setSpanHeat(span, score, maxScore) {
  // In a long text a few sentences score far above the rest, which would all look alike on a linear scale.
  const heat = Math.sqrt(Math.max(0, score / maxScore)).toFixed(2);
  const label = formatScore(score);
  if (span.dataset.score !== label) span.dataset.score = label;
  if (span.style.getPropertyValue("--heat") !== heat) span.style.setProperty("--heat", heat);
}

/** Return all of `text` as blocks of paragraphs, with `spans` in place of `sentences`. */
function createBlocks(text, sentences, spans) {
  const sliceText = createCodePointSlicer(text);
  const blocks = [];
  let paragraph;
  let blockSize = Infinity;
  sentences.forEach(({ start }, index) => {
    const gap = sliceText(sentences[index - 1]?.end ?? 0, start);
    if (/[\n\r\u2028\u2029]/.test(gap) || blockSize >= 2 * BLOCK_SENTENCES) {
      if (blockSize >= BLOCK_SENTENCES) {
        blocks.push(h("div", { class: "block" }));
        blockSize = 0;
      }
      paragraph = blocks.at(-1).appendChild(h("p"));
    }
    paragraph.append(gap, spans[index]);
    blocks.at(-1).style.setProperty("--sentences", ++blockSize);
  });
  paragraph.append(sliceText(sentences.at(-1).end));
  return blocks;
}

/** Create the start of `text`, to be shown until the server has split it. */
function createPreview(text) {
  const count = text.length - PREVIEW_CHARACTERS;
  return [
    h("p", { class: "preview" }, text.slice(0, PREVIEW_CHARACTERS)),
    count > 0 && h("p", { class: "muted" }, t("article.more", { count })),
  ];
}
