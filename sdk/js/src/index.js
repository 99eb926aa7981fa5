/** @file Write Recoat plugins in JavaScript: `plugin.js` exports a `plugin({...})` that lists each `rule({...})`. */

/// <reference path="./host.d.ts" />

export { Binding, Definition } from "./binding.js";
export * as evidence from "./evidence.js";
export { File } from "./file.js";
export { Finding } from "./finding.js";
export { Fix, Import, builtin, code } from "./fix.js";
export { plugin, rule } from "./manifest.js";
export { Node } from "./node.js";
export * as packages from "./packages.js";
export * as project from "./project.js";
export * as index from "./project-index.js";
export { Span } from "./span.js";
