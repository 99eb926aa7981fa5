/**
 * @file Bundles a plugin with its SDK, and has jco make a component of the bundle.
 *
 * `node build.js PLUGIN SDK SCRATCH` leaves plugin.wasm and manifest.json in SCRATCH.
 */

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, relative, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

import { rolldown } from "rolldown";

const [folder, sdk, scratch] = process.argv.slice(2);
const MARK = "recoat-manifest ";

/** The version and description, which the manifest takes from package.json. */
function about() {
  let found;
  try {
    found = JSON.parse(readFileSync(join(folder, "package.json"), "utf8").replace(/^\ufeff/, ""));
  } catch (cause) {
    throw new Error(`cannot read package.json: ${cause}`, { cause });
  }
  if (!found?.version) throw new Error("package.json must give a `version`");
  return { version: found.version, description: found.description };
}

/** One module, and for each of its lines the author's `file:line`. */
async function bundle() {
  /** @type {string[]} */
  const missing = [];
  const build = await rolldown({
    input: join(sdk, "src/component.js"),
    cwd: folder,
    platform: "neutral",
    external: "recoat:plugin/host@1.0.0",
    moduleTypes: { ".md": "text" },
    resolve: {
      mainFields: ["module", "main"],
      alias: { "recoat-sdk": join(sdk, "src/index.js"), "recoat:author": join(folder, "plugin.js") },
    },
    // The comments that mark each module would put this machine's paths into the component.
    experimental: { attachDebugInfo: "none" },
    onwarn({ code, exporter, id = "" }) {
      if (code === "UNRESOLVED_IMPORT") missing.push(`${relative(folder, id)} imports \`${exporter}\``);
    },
  });
  const [{ code, map }] = (await build.generate({ dir: scratch, sourcemap: "hidden", codeSplitting: false }))
    .output;
  if (missing.length) {
    const remedy = "For a package, run `npm install` first. A plugin has none of Node's own modules.";
    throw new Error(`${missing.join(", ")}, which cannot be found. ${remedy}`);
  }
  const sourceMap = new SourceMap(JSON.parse(String(map)));
  const origins = code.split("\n").map((text, line) => {
    const entry = sourceMap.findEntry(line, text.length);
    if (!("originalSource" in entry)) return "";
    const source = resolve(scratch, entry.originalSource);
    return source.startsWith(join(sdk, "src/"))
      ? ""
      : `${relative(folder, source)}:${entry.originalLine + 1}`;
  });
  return { code: `${code}\nconst RECOAT_ORIGINS = ${JSON.stringify(origins)};\n`, origins };
}

/**
 * Returns the manifest, which the plugin prints as jco loads it.
 * @param {string[]} origins
 */
async function componentize(origins) {
  const jco = join(import.meta.dirname, "node_modules/.bin/jco");
  const words = [
    "componentize",
    "bundle.js",
    "--wit",
    join(sdk, "wit"),
    "--disable",
    "all",
    "-o",
    "plugin.wasm",
  ];
  const ran = spawnSync(process.execPath, [jco, ...words], {
    cwd: scratch,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (ran.error) throw ran.error;
  const lines = ran.stdout.split("\n");
  const marked = lines.findLast((line) => line.startsWith(MARK));
  if (ran.status === 0 && marked) return JSON.parse(marked.slice(MARK.length));
  const { trace } = await import(pathToFileURL(join(sdk, "src/trace.js")).href);
  const thrown = /^bundle\.js:\d+:\d+ (.+)/m.exec(ran.stderr);
  throw new Error(`${thrown?.[1] ?? ran.stderr}\n${trace(ran.stderr, origins)}`);
}

try {
  const described = about();
  const { code, origins } = await bundle();
  writeFileSync(join(scratch, "bundle.js"), code);
  const manifest = { ...(await componentize(origins)), ...described };
  writeFileSync(join(scratch, "manifest.json"), JSON.stringify(manifest));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
