// Turns the server's `{error, code, params}` into a message in the interface language.

import ERROR_MESSAGES from "./strings/errors.js";
import { getLanguage, interpolateParams } from "./i18n.js";

/** Return `{message, lang}`. Falls back to the English `error` if `code` is unknown or a parameter is absent. */
export function describeError({ error, code, params }) {
  const lang = getLanguage();
  const template = Object.hasOwn(ERROR_MESSAGES, code) && ERROR_MESSAGES[code][lang];
  const isComplete =
    template && [...template.matchAll(/\{(\w+)/g)].every(([, name]) => (params?.[name] ?? null) !== null);
  return isComplete ? { message: interpolateParams(template, params), lang } : { message: error, lang: "en" };
}

/** Return whether the cause named by `code` can go away without a change to the request. */
export const isTransientError = ({ code }) => Boolean(ERROR_MESSAGES[code]?.isTransient);
