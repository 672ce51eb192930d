import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["*/target"] },
  js.configs.recommended,
  { files: ["*/page.mjs", "pixi/submissions.mjs"], languageOptions: { globals: globals.browser } },
  { files: ["*/backend.mjs", "browser/*.mjs"], languageOptions: { globals: globals.node } },
];
