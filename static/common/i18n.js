// The interface language, its strings and its number and date formats.

const STORAGE_KEY = "perex.language";
const DEFAULT_LOCALES = { en: "en-GB", cs: "cs-CZ" };
const TRANSLATED_ATTRIBUTES = { tLabel: "aria-label", tPlaceholder: "placeholder", tTitle: "title" };
const BYTES_PER_MEGABYTE = 1024 * 1024;

const strings = { en: {}, cs: {} };
const listeners = [];
let currentLanguage =
  [localStorage.getItem(STORAGE_KEY), ...navigator.languages]
    .map((tag) => tag?.split("-")[0].replace("sk", "cs"))
    .find((code) => code in strings) ?? "en";
let formats = createFormats();

function createFormats() {
  const locale = navigator.languages.find((tag) => tag.startsWith(currentLanguage)) ?? DEFAULT_LOCALES[currentLanguage];
  return {
    plural: new Intl.PluralRules(locale),
    number: new Intl.NumberFormat(locale),
    percent: new Intl.NumberFormat(locale, { style: "percent" }),
    score: new Intl.NumberFormat(locale, { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
    date: new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" }),
    dateTime: new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }),
    timeOfDay: new Intl.DateTimeFormat(locale, { timeStyle: "short" }),
  };
}

export const getLanguage = () => currentLanguage;
export const formatNumber = (number) => formats.number.format(number);
export const formatScore = (score) => formats.score.format(score);
export const formatPercent = (fraction) => formats.percent.format(fraction);
export const formatTimeOfDay = (isoText) => formats.timeOfDay.format(new Date(isoText));

/** Format an ISO 8601 date or date-time for the locale. Any other `text` is returned unchanged. */
export function formatDateTime(text) {
  const date = new Date(text);
  if (!/^\d{4}-\d\d-\d\d/.test(text) || Number.isNaN(date.getTime())) return text;
  return formats[text.length === "2027-01-04".length ? "date" : "dateTime"].format(date);
}

/** Register `{en: {...}, cs: {...}}`. A string with a count is `{one, few, many, other}`; `other` is required. */
export function addStrings(tables) {
  for (const code of Object.keys(strings)) Object.assign(strings[code], tables[code]);
}

export const hasString = (key) => key in strings[currentLanguage];

/** Return the string for `key`, interpolated with `params`. `params.count` selects the plural form. */
export function t(key, params = {}) {
  const entry = strings[currentLanguage][key];
  if (entry === undefined) throw new Error(`The ${currentLanguage} strings have no key "${key}".`);
  return interpolateParams(
    typeof entry === "string" ? entry : (entry[formats.plural.select(params.count)] ?? entry.other),
    params,
  );
}

/** Replace each `{name}` in `template` with `params.name`. `{name:megabytes}` converts from bytes. */
export function interpolateParams(template, params) {
  return template.replaceAll(/\{(\w+)(:megabytes)?\}/g, (_, name, isByteCount) => {
    const value = params[name];
    if (isByteCount) return `${formatNumber(Math.round((value / BYTES_PER_MEGABYTE) * 10) / 10)}\u00a0MB`;
    return typeof value === "number" ? formatNumber(value) : [value].flat().join(", ");
  });
}

/** Apply each `data-t` (the text), `data-t-label`, `data-t-placeholder` and `data-t-title` under `root`. */
export function translateElements(root) {
  for (const element of root.querySelectorAll("[data-t], [data-t-label], [data-t-placeholder], [data-t-title]")) {
    if (element.dataset.t) element.textContent = t(element.dataset.t);
    for (const [key, attribute] of Object.entries(TRANSLATED_ATTRIBUTES)) {
      if (element.dataset[key]) element.setAttribute(attribute, t(element.dataset[key]));
    }
  }
  return root;
}

export function translatePage() {
  document.documentElement.lang = currentLanguage;
  translateElements(document);
}

export function onLanguageChange(listener) {
  listeners.push(listener);
}

export function setLanguage(code) {
  currentLanguage = code;
  formats = createFormats();
  localStorage.setItem(STORAGE_KEY, code);
  translatePage();
  for (const listener of listeners) listener();
}
