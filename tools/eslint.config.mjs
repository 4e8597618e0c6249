import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // tsc reports undefined names, and unlike ESLint it knows Node's globals.
      "no-undef": "off",
      "no-unused-vars": ["error", { ignoreRestSiblings: true }],
      eqeqeq: ["error", "always", { null: "ignore" }],
      "prefer-const": "error",
      "max-lines": ["error", 320],
    },
  },
  // The browser page's files are joined into one script.
  { files: ["web/page/*.js"], languageOptions: { sourceType: "script" } },
];
