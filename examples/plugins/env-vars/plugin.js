/** @file An example plugin: a survey, `finish`, a granted file, an option and imports. */

import { plugin } from "recoat-sdk";

import flag from "./rules/flag.js";
import undocumented from "./rules/undocumented.js";
import unused, { survey } from "./rules/unused.js";
import { PAGE } from "./variables.js";

export default plugin({
  name: "env-vars",
  rules: [flag, undocumented, unused],
  languages: ["python"],
  options: {
    parser: { default: "", description: "The full name of the project's function that reads a flag's text." },
  },
  edit: [PAGE],
  survey,
});
