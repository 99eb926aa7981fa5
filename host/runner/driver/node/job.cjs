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
 * @typedef {object} Job
 * @property {"jest" | "vitest" | "node"} runner
 * @property {string} program The runner's own script.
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
 * @property {string} [open] A test file starts to load.
 * @property {number} [worker] The id of the process that loads it.
 * @property {string} [begin] A test starts. A crash or a hang from here on is its fault.
 * @property {Lines} [lines] What ran since the last such event.
 * @property {boolean} [loaded] The file has loaded.
 * @property {boolean} [mixed] The file's tests overlap, so no line belongs to just one.
 * @property {Result} [result]
 * @property {Failure} [broken] A failure of the open file, or else of the suite, that is no one test's.
 * @property {boolean} [close]
 * @property {boolean} [again] The process ends early, and another should go on.
 */

/** The id of a failure that belongs to no file. As a selection it means every test. */
const WHOLE_SUITE = ".";
const root = process.env.RECOAT_ROOT ?? process.cwd();
/** @type {Job} */
const job = JSON.parse(process.env.RECOAT_JOB ? readFileSync(process.env.RECOAT_JOB, "utf8") : "{}");
const settled = new Set(job.settled);
const only = job.only && !job.only.includes(WHOLE_SUITE) ? job.only : null;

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

/** @param {string} path */
const fileId = (path) => relative(root, path);

/** @param {string} file */
function wantsFile(file) {
  return !settled.has(file) && (!only || only.some((id) => id === file || id.startsWith(`${file}::`)));
}

/**
 * A subtest can only run as part of its test.
 * @param {string} file
 * @param {string} id
 */
function wantsTest(file, id) {
  return !settled.has(id) && (!only || only.some((it) => it === file || it === id || it.startsWith(`${id} > `)));
}

/**
 * Returns what gives the tests of one file their ids, numbering those that share a name.
 * @param {string} file
 */
function namer(file) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return (/** @type {string[]} */ titles) => {
    const id = `${file}::${titles.join(" > ")}`;
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    return count === 1 ? id : `${id} #${count}`;
  };
}

module.exports = { WHOLE_SUITE, emit, fileId, job, namer, ownPath, root, wantsFile, wantsTest };
