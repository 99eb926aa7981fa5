/** @file Gathers one test file's events, and decides which tests its lines belong to. */
"use strict";

const { credit, toLines } = require("./credit.cjs");
const { errorId, retryId } = require("./ids.cjs");

/**
 * @import { Event, Failure, Observed, Result, Trace } from "./job.cjs"
 *
 * @typedef {object} Slice What ran between two events.
 * @property {Trace} trace
 * @property {"load" | "before" | "test" | "rest"} kind
 * @property {string[]} ids The test that was running and those that it is a subtest of, or else the next test.
 */

/**
 * @param {Trace[]} traces
 * @returns {Observed}
 */
function observedIn(traces) {
  /** @type {Map<string, number[]>} */
  const probes = new Map();
  for (const [name, ids] of traces.flatMap(({ observed }) => Object.entries(observed?.probes ?? {}))) {
    if (!probes.has(name)) probes.set(name, []);
    probes.get(name)?.push(...ids);
  }
  return {
    probes: Object.fromEntries(probes),
    warnings: traces.flatMap(({ observed }) => observed?.warnings ?? []),
    partial_lines: toLines(traces.flatMap(({ partial }) => partial)),
  };
}

class Ledger {
  /** @type {Map<string, Result>} */
  results = new Map();
  /** @type {Slice[]} */
  slices = [];
  /** @type {string[]} A test, then its subtest, and so on. */
  running = [];
  /** @type {Failure[]} Those that belong to no test. */
  errors = [];
  /** @type {Set<string>} */
  retried = new Set();
  /** @type {number | undefined} */
  worker;
  isLoaded = false;
  isMixed = false;
  /** Whether code has run for a verdict other than a pass. */
  isTainted = false;

  /** @param {string} file */
  constructor(file) {
    this.file = file;
  }

  /** @param {Event} event */
  add({ trace, loaded, mixed, begin, within, result, broken, worker }) {
    this.worker ??= worker;
    const ids = this.running.length > 0 ? this.running : [begin ?? result?.id ?? []].flat();
    // What is observed is told at once, and so before the event that ends the loading.
    const isLoad = loaded || (trace?.observed && !this.isLoaded && ids.length === 0);
    const kind = isLoad ? "load" : begin && this.running.length === 0 ? "before" : ids.length > 0 ? "test" : "rest";
    if (trace) this.slices.push({ trace, ids, kind });
    if (begin && this.results.get(begin)?.failure) {
      this.retried.add(begin);
      this.slices = this.slices.filter((slice) => slice.kind !== "test" || !slice.ids.includes(begin));
    }
    if (begin) this.running = [...this.running.slice(0, within ? this.running.indexOf(within) + 1 : 0), begin];
    if (result) {
      this.results.set(result.id, result);
      this.running = this.running.filter((id) => id !== result.id);
      // Only a test that has run comes with a trace.
      this.isTainted ||= Boolean(result.failure) || (result.skipped && trace !== undefined);
    }
    this.isLoaded ||= Boolean(loaded);
    this.isMixed ||= Boolean(mixed);
    if (broken) this.errors.push(broken);
  }

  /**
   * Fails whatever was going on when the process ended.
   * @param {string} kind
   * @param {string} message
   * @param {number} seconds
   */
  blame(kind, message, seconds) {
    const stage = this.running.length > 0 ? "call" : this.isLoaded ? "teardown" : "import";
    /** @type {Failure} */
    const failure = { stage, kind, message, frames: [], causes: [] };
    for (const id of this.running) this.results.set(id, { id, skipped: false, failure, seconds });
    if (this.running.length === 0 && this.errors.length === 0) this.errors.push(failure);
  }

  /**
   * The tests that a slice belongs to, or nothing if it is shared, which takes a passing test to stand behind it.
   * @param {Slice} slice
   * @param {Set<string>} passing
   * @param {string[]} failing
   */
  owners({ kind, ids }, passing, failing) {
    if (kind === "load") return passing.size > 0 ? undefined : failing.slice(0, 1);
    if (kind === "rest" || this.isMixed) {
      const isSpoiled = failing.length > 0 || (this.isMixed && this.isTainted);
      return passing.size > 0 && !isSpoiled ? undefined : failing.slice(0, 1);
    }
    const others = ids.filter((id) => !passing.has(id));
    if (others.length > 0) return others;
    return kind === "before" ? undefined : ids;
  }

  /** The events for the host. */
  entries() {
    const errors = this.errors.map((failure, index) => {
      return { id: errorId(this.file, index), skipped: false, failure, seconds: 0 };
    });
    const results = [...new Map([...this.results.values(), ...errors].map((result) => [result.id, result])).values()];
    const passing = new Set(results.filter(({ failure, skipped }) => !failure && !skipped).map(({ id }) => id));
    const failing = results.filter(({ failure }) => failure).map(({ id }) => id);
    /** @type {Trace[]} */
    const common = [];
    const owned = new Map(results.map(({ id }) => [id, /** @type {Trace[]} */ ([])]));
    for (const slice of this.slices) {
      const owners = this.owners(slice, passing, failing);
      if (owners) owners.forEach((id) => owned.get(id)?.push(slice.trace));
      else common.push(slice.trace);
    }
    const runs = [...owned].map(([id, traces]) => ({ traces, hasPassed: passing.has(id) }));
    const { shared, tests } = credit(common, runs);
    const outcomes = results.flatMap((result, index) => {
      const outcome = { ...result, lines: tests[index], observed: observedIn(runs[index].traces) };
      if (!passing.has(result.id) || !this.retried.has(result.id)) return [outcome];
      // Under a name of its own, a pass that took a retry does not stand in for one that took none.
      return [{ ...result, skipped: true, lines: {} }, { ...outcome, id: retryId(result.id) }];
    });
    const notes = new Set(this.slices.flatMap(({ trace }) => trace.notes));
    return [
      ...[...notes].map((text) => ({ note: { text } })),
      { shared: { lines: shared } },
      { shared_observed: observedIn(common) },
      ...outcomes.map((outcome) => ({ outcome })),
    ];
  }
}

module.exports = { Ledger };
