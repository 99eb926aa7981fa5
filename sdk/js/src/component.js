/** @file The component's entry point. jco runs it once, at build time, and snapshots the result. */

import * as author from "recoat:author";

import { dispatcher } from "./dispatch.js";
import { manifest } from "./manifest.js";
import { trace } from "./trace.js";

const plugin = Object(author).default;
if (!plugin?.rules) throw new TypeError("plugin.js must `export default plugin({...})`");

// The build reads this line, and embeds the manifest.
console.log(`recoat-manifest ${JSON.stringify(manifest(plugin))}`);

export const { survey, check, finish } = dispatcher(plugin, (stack) => trace(stack, RECOAT_ORIGINS));
