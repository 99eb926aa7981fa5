/** @file The plugin's name and its rules. */

import { plugin } from "recoat-sdk";

import debuggerRule from "./rules/debugger.js";

export default plugin({ name: "{{name}}", rules: [debuggerRule], languages: ["python"] });
