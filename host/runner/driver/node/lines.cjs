/** @file Records which of the project's lines run, from V8's own block coverage. */
"use strict";

const { Session } = require("node:inspector");
const { ownPath } = require("./job.cjs");
const { tokensOf } = require("./positions.cjs");

/**
 * @import { Profiler } from "node:inspector"
 * @import { Token } from "./positions.cjs"
 * @typedef {{source: string, tokens: Token[], functions: Map<string, Profiler.CoverageRange>}} Script
 */

/** A token did not run, ran, or keeps its line from counting as run. */
const [IDLE, RAN, VETO] = [0, 1, 2];
/** A branch that is a statement of its own and calls something, as in `if (old) return convert(x);`. */
const STATEMENT = /^(?:else\s+)?(?:return\b|\{|[\w$.]+ = )[^\n]*\(/;

/** @type {Session | undefined} */
let session;
/** @type {Map<string, Script | undefined>} */
const scripts = new Map();

/**
 * A session with its own thread answers at once.
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  let answer;
  session?.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

/** Only code that is compiled after this is recorded. */
function start() {
  if (session) return;
  session = new Session();
  session.connect();
  ask("Debugger.enable");
  ask("Debugger.setSkipAllPauses", { skip: true });
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}

/** @param {Profiler.ScriptCoverage} coverage */
function scriptOf({ scriptId, url }) {
  if (!scripts.has(scriptId)) {
    const path = ownPath(url);
    const source = path && ask("Debugger.getScriptSource", { scriptId })?.scriptSource;
    const script = path && source ? { source, tokens: tokensOf(source, path), functions: new Map() } : undefined;
    scripts.set(scriptId, script);
  }
  return scripts.get(scriptId);
}

/**
 * The state of each token. A function that did not run vetoes the lines that it shares with code that did.
 * @param {Script} script
 * @param {Profiler.FunctionCoverage[]} reported
 */
function states({ source, tokens, functions }, reported) {
  const key = (/** @type {Profiler.CoverageRange} */ range) => `${range.startOffset}-${range.endOffset}`;
  // V8 leaves out the idle functions of an idle parent, so those of earlier reports are remembered.
  for (const { ranges } of reported) functions.set(key(ranges[0]), ranges[0]);
  const active = reported.filter(({ ranges }) => ranges.some(({ count }) => count > 0));
  const spans = [...functions.values()].map((range) => {
    const { startOffset, endOffset } = range;
    const holds = active.some(({ ranges: [it] }) => startOffset <= it.startOffset && it.endOffset <= endOffset);
    return { startOffset, endOffset, state: holds ? IDLE : VETO };
  });
  for (const { startOffset, endOffset, count } of active.flatMap(({ ranges }) => ranges)) {
    const isStatement = count === 0 && STATEMENT.test(source.slice(startOffset, endOffset).trimStart());
    spans.push({ startOffset, endOffset, state: count > 0 ? RAN : isStatement ? VETO : IDLE });
  }
  // Outer spans come first, so that inner ones paint over them.
  spans.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const painted = new Uint8Array(source.length + 1);
  for (const { state, startOffset, endOffset } of spans) painted.fill(state, startOffset, endOffset);
  return tokens.map(({ offset }) => painted[offset]);
}

/** The lines that ran since the last call. */
function take() {
  /** @type {import("./job.cjs").Lines} */
  const lines = {};
  for (const coverage of ask("Profiler.takePreciseCoverage")?.result ?? []) {
    const script = scriptOf(coverage);
    if (!script) continue;
    /** @type {Map<string, Map<number, number>>} */
    const files = new Map();
    states(script, coverage.functions).forEach((state, index) => {
      const { path, line } = script.tokens[index];
      const file = files.get(path) ?? new Map();
      files.set(path, file.set(line, Math.max(state, file.get(line) ?? IDLE)));
    });
    for (const [path, file] of files) {
      for (const [line, state] of file) if (state === RAN) (lines[path] ??= []).push(line);
    }
  }
  return lines;
}

module.exports = { start, take };
