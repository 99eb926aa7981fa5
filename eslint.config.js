/** @file What eslint checks. tsc checks the JSDoc and that every name is defined. */

import js from "@eslint/js";

export default [
  // Fixtures and the example projects are outdated on purpose: they are what Recoat migrates.
  { ignores: ["target", "**/dist", "**/fixtures", "examples/*", "!examples/plugins"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-undef": "off", "no-var": "error", "prefer-const": "error" } },
];
