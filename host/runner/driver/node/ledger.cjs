/** @file Gathers one test file's events, and decides which tests its lines belong to. */
"use strict";

/** @import { Event, Failure, Lines, Result } from "./job.cjs" */

/** @param {Lines[]} slices */
function merge(slices) {
  /** @type {Lines} */
  const all = {};
  for (const [path, numbers] of slices.flatMap((slice) => Object.entries(slice))) {
    all[path] = [...new Set([...(all[path] ?? []), ...numbers])];
  }
  return all;
}

class Ledger {
  /** @type {Map<string, Result>} A test that is retried keeps its last result. */
  results = new Map();
  /** @type {{lines: Lines, kind: "load" | "before" | "test" | "rest", id?: string}[]} */
  slices = [];
  /** @type {string | undefined} */
  running;
  /** @type {Failure | undefined} */
  broken;
  /** @type {number | undefined} */
  worker;
  isLoaded = false;
  isMixed = false;

  /** @param {string} file */
  constructor(file) {
    this.file = file;
  }

  /** @param {Event} event */
  add({ lines, loaded, mixed, begin, result, broken, worker }) {
    this.worker ??= worker;
    const id = this.running ?? begin ?? result?.id;
    const kind = loaded ? "load" : begin && !this.running ? "before" : id ? "test" : "rest";
    if (lines) this.slices.push({ lines, id, kind });
    if (result) this.results.set(result.id, result);
    this.running = begin ?? (result?.id === this.running ? undefined : this.running);
    this.isLoaded ||= Boolean(loaded);
    this.isMixed ||= Boolean(mixed);
    this.broken ??= broken;
  }

  /**
   * Fails whatever was going on when the process ended, and says whether that was a test.
   * @param {string} kind
   * @param {string} message
   * @param {number} seconds
   */
  blame(kind, message, seconds) {
    const stage = this.running ? "call" : this.isLoaded ? "teardown" : "import";
    /** @type {Failure} */
    const failure = { stage, kind, message, frames: [], causes: [] };
    if (this.running) this.results.set(this.running, { id: this.running, skipped: false, failure, seconds });
    else this.broken ??= failure;
    return Boolean(this.running);
  }

  /** The events for the host. Lines that are no one test's are shared only if a passing test stands behind them. */
  entries() {
    if (this.broken) this.results.set(this.file, { id: this.file, skipped: false, failure: this.broken, seconds: 0 });
    const results = [...this.results.values()];
    const passing = new Set(results.filter((it) => !it.failure && !it.skipped).map(({ id }) => id));
    const failed = results.find(({ failure }) => failure)?.id;
    /** @type {Map<string | undefined, Lines[]>} By test, and under no id if shared. */
    const owned = new Map();
    for (const { lines, kind, id } of this.slices) {
      const isCommon = kind === "rest" || (this.isMixed && kind !== "load");
      let owner = id;
      if (kind === "load" || isCommon) owner = passing.size > 0 && !(isCommon && failed) ? undefined : (failed ?? "");
      else if (kind === "before" && id && passing.has(id)) owner = undefined;
      owned.set(owner, [...(owned.get(owner) ?? []), lines]);
    }
    const outcomes = results.map((result) => ({ outcome: { ...result, lines: merge(owned.get(result.id) ?? []) } }));
    return [{ shared: { lines: merge(owned.get(undefined) ?? []) } }, ...outcomes];
  }
}

module.exports = { Ledger };
