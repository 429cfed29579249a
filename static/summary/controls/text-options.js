// The current event's focus, and the language of its text.

import { getElement, h } from "../../common/dom.js";
import { getLanguage, t } from "../../common/i18n.js";
import { createRenderer, setValue } from "../../common/render.js";
import { updateEvent } from "../state/events.js";
import { primary, withDebounce } from "../state/results.js";
import { getCurrentEvent, store } from "../state/store.js";

const PRIMARY_LANGUAGES = ["cs", "en", "sk"];
const OTHER_LANGUAGES =
  "ar bg da de el es et fa fi fr he hi hr hu id it ja ko lt lv nl no pl pt ro ru sl sr sv tr uk zh".split(" ");

export function initTextOptions() {
  const [focusField, languageSelect] = [getElement("focus"), getElement("text-language")];
  const renderOptions = createRenderer(languageSelect);
  const updateOption = (fields) => withDebounce(() => updateEvent(store.selectedId, fields));
  focusField.addEventListener("input", () => updateOption({ focus: focusField.value.toWellFormed() }));
  languageSelect.addEventListener("change", () => updateOption({ lang: languageSelect.value }));

  return () => {
    const [event, { lastResult }] = [getCurrentEvent(), primary.view];
    const articles = lastResult?.options.lang ? [] : (lastResult?.response.articles ?? []);
    const detectedCodes = [...new Set(articles.map(({ lang }) => lang))];
    renderOptions(detectedCodes, () => createLanguageOptions(detectedCodes));
    focusField.disabled = !event;
    setValue(focusField, event?.focus ?? "");
    setValue(languageSelect, event?.lang ?? "");
  };
}

function createLanguageOptions(detectedCodes) {
  const names = new Intl.DisplayNames(getLanguage(), { type: "language" });
  const createOption = (code) => h("option", { value: code }, names.of(code));
  const otherCodes = OTHER_LANGUAGES.toSorted((left, right) =>
    names.of(left).localeCompare(names.of(right), getLanguage()),
  );
  const [firstCode] = detectedCodes;
  const singleLabel = firstCode ? t("language.detected", { name: names.of(firstCode) }) : t("language.detect");
  const label = detectedCodes.length > 1 ? t("language.several", { count: detectedCodes.length }) : singleLabel;
  const automaticOption = h("option", { value: "" }, label);
  return [automaticOption, PRIMARY_LANGUAGES.map(createOption), h("hr"), otherCodes.map(createOption)];
}
