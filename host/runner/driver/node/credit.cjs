/** @file Decides which lines a test file's tests have wholly run, alone or between them. */
"use strict";

/** @import { Lines, PartialLine, Trace } from "./job.cjs" */

/** @typedef {{path: string, line: number}} Place */

/** @type {(trace: Trace) => Place[]} */
const wholeLines = ({ whole }) =>
  Object.entries(whole).flatMap(([path, lines]) => lines.map((line) => ({ path, line })));
const keyOf = (/** @type {Place} */ { path, line }) => `${line} ${path}`;

/** @param {Place[]} places */
function toLines(places) {
  /** @type {Lines} */
  const lines = {};
  for (const { path, line } of new Map(places.map((place) => [keyOf(place), place])).values()) {
    (lines[path] ??= []).push(line);
  }
  return lines;
}

/**
 * Joins the parts of each line. A token is still missing if it is missing from all of them.
 * @param {PartialLine[]} parts
 * @param {Map<string, PartialLine>} [known] Further parts, which count for lines that `parts` names.
 */
function join(parts, known) {
  /** @type {Map<string, PartialLine>} */
  const joined = new Map();
  for (const part of parts) {
    const key = `${part.script} ${keyOf(part)}`;
    const missing = new Set((joined.get(key) ?? known?.get(key) ?? part).missing);
    joined.set(key, { ...part, missing: part.missing.filter((token) => missing.has(token)) });
  }
  return joined;
}

const finished = (/** @type {Map<string, PartialLine>} */ joined) =>
  [...joined.values()].filter(({ missing }) => missing.length === 0);

/**
 * A line counts for a test if every token on it ran, in that test or in what the tests share. If no test manages that
 * but several do between them, as with the two arms of `a ? b : c`, it counts for each of those. A test that did
 * not pass vouches for nothing, so it gets every line that it reached, which helps to find the fix at fault.
 * @param {Trace[]} shared
 * @param {{traces: Trace[], hasPassed: boolean}[]} tests
 * @returns {{shared: Lines, tests: Lines[]}}
 */
function credit(shared, tests) {
  const common = join(shared.flatMap(({ partial }) => partial));
  const runs = tests.map(({ traces, hasPassed }) => {
    const parts = join(traces.flatMap(({ partial }) => partial), common);
    return { hasPassed, parts: [...parts.values()], whole: [...traces.flatMap(wholeLines), ...finished(parts)] };
  });
  const passing = runs.filter(({ hasPassed }) => hasPassed);
  const alone = new Set(passing.flatMap(({ whole }) => whole.map(keyOf)));
  const together = new Set(finished(join(passing.flatMap(({ parts }) => parts))).map(keyOf));
  return {
    shared: toLines([...shared.flatMap(wholeLines), ...finished(common)]),
    tests: runs.map(({ hasPassed, whole, parts }) => {
      const counts = (/** @type {string} */ key) => !hasPassed || (together.has(key) && !alone.has(key));
      return toLines([...whole, ...parts.filter((part) => counts(keyOf(part)))]);
    }),
  };
}

module.exports = { credit, toLines };
