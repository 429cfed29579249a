// What every page has: the masthead with its language and theme switches, and the container for toasts.

import { getElement, h, setChildren } from "./dom.js";
import { addStrings, getLanguage, onLanguageChange, setLanguage, t, translatePage } from "./i18n.js";
import { addIcons, createIcon } from "./icons.js";
import { toastContainer } from "./notices.js";
import { createButton } from "./render.js";
import cs from "./strings/cs.js";
import en from "./strings/en.js";

export const PAGE_URLS = { summary: "/static/index.html", stories: "/static/stories.html" };
const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"];
const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");

/** Call before any view. `pageName` is a key of PAGE_URLS, and `pageStrings` is `{en, cs}`. */
export function initPage(pageName, pageStrings) {
  addStrings({ en, cs });
  addStrings(pageStrings);
  const links = Object.entries(PAGE_URLS).map(([name, href]) =>
    h("a", { href, "aria-current": name === pageName && "page", "data-t": `page.${name}` }),
  );
  // The note is untrue of a shared server.
  const privacyNote =
    LOOPBACK_HOSTS.includes(location.hostname) &&
    h("span", { class: "privacy-note muted" }, createIcon("lock"), " ", h("span", { "data-t": "page.privacy" }));
  setChildren(
    getElement("masthead"),
    h(
      "div",
      { class: "page" },
      h("span", { class: "wordmark" }, "perex"),
      h("nav", { "data-t-label": "page.navigation" }, links),
      h("div", { class: "row push" }, privacyNote, createLanguageSwitch(), createThemeSwitch()),
    ),
  );
  document.body.append(toastContainer);
  translatePage();
  addIcons(document);
}

function createLanguageSwitch() {
  const getOtherLanguage = () => (getLanguage() === "cs" ? "en" : "cs");
  const button = createButton("quiet", () => setLanguage(getOtherLanguage()));
  button.dataset.t = "page.otherLanguage";
  button.lang = getOtherLanguage();
  onLanguageChange(() => (button.lang = getOtherLanguage()));
  return button;
}

function createThemeSwitch() {
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme === "system" ? darkSchemeQuery.matches : dataset.theme === "dark");
  const button = createButton("quiet", toggleTheme);

  function toggleTheme() {
    const theme = isDark() ? "light" : "dark";
    // Switching to the system's own theme follows the system again.
    dataset.theme = (theme === "dark") === darkSchemeQuery.matches ? "system" : theme;
    localStorage.setItem("perex.theme", dataset.theme);
    renderButton();
  }

  function renderButton() {
    button.title = button.ariaLabel = t(isDark() ? "page.toLight" : "page.toDark");
    setChildren(button, createIcon(isDark() ? "sun" : "moon"));
  }

  darkSchemeQuery.addEventListener("change", renderButton);
  onLanguageChange(renderButton);
  renderButton();
  return button;
}
