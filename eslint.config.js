import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

/** Forbid the modules under `static/DIRECTORY` to import from any of `forbiddenDirectories`. */
const restrictImports = (directory, forbiddenDirectories) => ({
  files: [`static/${directory}/**/*.js`],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: forbiddenDirectories.map((forbidden) => ({
          regex: `(^|/)${forbidden}/`,
          message: `static/${directory} must not import from ${forbidden}/.`,
        })),
      },
    ],
  },
});

const LAYERS = [
  restrictImports("common", ["summary", "stories"]),
  restrictImports("stories", ["summary"]),
  restrictImports("summary", ["stories"]),
  restrictImports("summary/state", ["stories", "controls", "events", "output", "sources"]),
];

export default defineConfig(globalIgnores([".venv", "dist"]), js.configs.recommended, LAYERS, {
  languageOptions: { globals: globals.browser },
  rules: {
    complexity: ["error", 15],
    eqeqeq: "error",
    "no-console": "error",
    "no-eval": "error",
    "no-implied-eval": "error",
    "no-restricted-properties": [
      "error",
      ...MARKUP_SINKS.map((property) => ({ property, message: "Users' text must stay text: use h()." })),
    ],
    "no-var": "error",
    "prefer-const": "error",
  },
});
