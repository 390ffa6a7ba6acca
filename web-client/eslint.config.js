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
  {
    files: ["web-client/src/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: String.raw`TemplateElement[value.raw=/\n *\x2f[\x2f*]/]`,
          message: "A line that looks like a comment is not served.",
        },
      ],
    },
  },
  { ignores: ["web-client/src/**"], languageOptions: { globals: globals.node } },
];
