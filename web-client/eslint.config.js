import js from "@eslint/js";
import globals from "globals";

// `npm run lint` runs from the repository's root, so that the Worker's scripts are checked too.
export default [
  { ignores: ["target/", "**/.venv/", "**/.wrangler/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      // Names, chat and titles come from strangers, so nothing is ever parsed as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { ignores: ["web-client/src/**"], languageOptions: { globals: globals.node } },
];
