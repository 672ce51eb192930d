// For the report's scripts. Run from the project's root, as ci/report does.
import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["src/report/**/*.js"],
    // The page joins them into one, so they share their top-level names. tsc checks that each exists.
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
