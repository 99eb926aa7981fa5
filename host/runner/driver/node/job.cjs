/** @file What a process under test knows of its job, and how it tells the supervisor what happens. */
"use strict";

// Taken now, because tests replace these with mocks and fake timers.
const { appendFileSync, readFileSync } = require("node:fs");
const { isAbsolute, relative, sep } = require("node:path");
const { fileURLToPath } = require("node:url");
const { stringify } = JSON;

/**
 * @typedef {Record<string, number[]>} Lines
 * @typedef {"compile" | "import" | "setup" | "call" | "teardown"} Stage
 * @typedef {[path: string, line: number, name: string]} Frame
 * @typedef {{stage: Stage, kind: string, message: string, frames: Frame[], causes: Failure[]}} Failure
 * @typedef {{id: string, skipped: boolean, failure: Failure | null, seconds: number}} Result
 *
 * @typedef {object} PartialLine A line of which only some tokens are known to have run.
 * @property {string} path
 * @property {number} line
 * @property {string} script The same for all scripts that number their tokens alike.
 * @property {number[]} missing The other tokens.
 *
 * @typedef {{path: string, line: number, category: string, message: string, is_deprecation: boolean}} Warning
 * @typedef {{probes?: Record<string, number[]>, warnings?: Warning[], partial_lines?: Lines}} Observed
 * @typedef {{whole: Lines, partial: PartialLine[], notes: string[], observed?: Observed}} Trace
 *
 * @typedef {object} Job
 * @property {"jest" | "vitest" | "node" | "script"} runner
 * @property {string} program The runner's own script, or the package manager.
 * @property {string} folder The package's, from the project's root.
 * @property {string[]} excluded Folders whose tests are other jobs'.
 * @property {string} label Sets this job's ids apart from those of another that may run the same files.
 * @property {string | null} script The name of the package's script, if one names the runner.
 * @property {Record<string, string>} env
 * @property {string[]} options For Node itself.
 * @property {string[]} args
 * @property {string[] | null} only Ids of tests or files.
 * @property {string[]} settled The tests and files that earlier starts have dealt with.
 * @property {boolean} coverage
 * @property {number} timeout In seconds.
 * @property {string} cache
 * @property {string} events The file that events are appended to.
 *
 * @typedef {object} Event
 * @property {string[]} [plan] The files that the runner is about to run.
 * @property {boolean} [finished] The runner has dealt with all of them.
 * @property {string} [open] A test file starts to load.
 * @property {number} [worker] The id of the process that loads it.
 * @property {string} [begin] A test starts. A crash or a hang from here on is its fault.
 * @property {string} [within] The test that it is a subtest of.
 * @property {Trace} [trace] What ran since the last such event.
 * @property {boolean} [loaded] The file has loaded.
 * @property {boolean} [mixed] The file's tests overlap, so no line belongs to just one.
 * @property {Result} [result]
 * @property {Failure} [broken] A failure of the open file, or else of the suite, that is no one test's.
 * @property {boolean} [close]
 */

const root = process.env.RECOAT_ROOT ?? process.cwd();
/** @type {Job} */
const job = JSON.parse(process.env.RECOAT_JOB ? readFileSync(process.env.RECOAT_JOB, "utf8") : "{}");

/** @param {Event} event */
function emit(event) {
  appendFileSync(job.events, `${stringify(event)}\n`);
}

/**
 * The project's name for a path or a URL, unless that is someone else's code.
 * @param {string} place
 */
function ownPath(place) {
  let path = place;
  try {
    if (place.startsWith("file:")) path = fileURLToPath(place);
  } catch {
    return undefined;
  }
  const parts = relative(root, path).split(sep);
  return isAbsolute(path) && parts[0] !== ".." && !parts.includes("node_modules") ? parts.join("/") : undefined;
}

module.exports = { emit, job, ownPath, root };
