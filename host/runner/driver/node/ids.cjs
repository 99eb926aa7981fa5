/**
 * @file Names files and tests, and tells which of them a job asks for.
 *
 * A file's id is its path, or `path::[project]` in one of several projects. A test's id adds `::suite > test`
 * to the first kind and ` suite > test` to the second.
 */
"use strict";

const { relative, resolve } = require("node:path");
const { job, root } = require("./job.cjs");

/** The id of a failure that belongs to no file. As a selection it means every test. */
const WHOLE_SUITE = ".";
/** The same for one package of a workspace. */
const SUITE = job.folder ? `${WHOLE_SUITE}::[${job.folder}]` : WHOLE_SUITE;
const HOOK = "(hook)";
/** What an id has beyond the name of the file, suite or test that it stands for. */
const SUFFIX = /(::| > | )\((hook|error \d+|on retry)\)$/;

const settled = new Set(job.settled);
const asked = job.only?.flatMap((id) => [id, id.replace(SUFFIX, "")]);
const only = asked?.some((id) => id === WHOLE_SUITE || id === SUITE) ? undefined : asked;
/** @type {(id: string) => string[]} The suites and tests that a test is part of. */
const holdersOf = (id) => Array.from(id.matchAll(/ (?=> )/g), ({ index }) => id.slice(0, index));
const [wanted, holders] = [new Set(only), new Set(only?.flatMap(holdersOf))];

/**
 * @param {string} path
 * @param {string} [project]
 */
function fileId(path, project) {
  const label = [job.label, project].filter(Boolean).join(" ");
  return relative(root, resolve(path)) + (label ? `::[${label}]` : "");
}

const pathIn = (/** @type {string} */ file) => file.split("::")[0];
const prefixOf = (/** @type {string} */ file) => file + (file.includes("::") ? " " : "::");

/** @type {(file: string, titles: string[]) => string} The failure of a suite's own hook. */
const hookId = (file, titles) => prefixOf(file) + [...titles, HOOK].join(" > ");
/** @type {(file: string, index: number) => string} Errors are numbered, so that none hides another. */
const errorId = (file, index) => (index === 0 ? file : `${prefixOf(file)}(error ${index + 1})`);
const retryId = (/** @type {string} */ id) => `${id} (on retry)`;

/** @param {string} file */
function wantsFile(file) {
  const path = pathIn(file);
  if (settled.has(file) || job.excluded.some((folder) => path.startsWith(`${folder}/`))) return false;
  return !only || only.some((id) => id === file || id === path || id.startsWith(prefixOf(file)));
}

/**
 * A subtest can only run as part of its test, and a suite's hook only around the suite's tests.
 * @param {string} file
 * @param {string} id
 */
function wantsTest(file, id) {
  if (settled.has(id)) return false;
  return !only || holders.has(id) || [file, pathIn(file), id, ...holdersOf(id)].some((name) => wanted.has(name));
}

/**
 * Returns what gives the tests of one file their ids, numbering those that share a name.
 * @param {string} file
 * @returns {(titles: string[], within?: string) => string} `within` is the id of a subtest's test.
 */
function namer(file) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return (titles, within) => {
    const id = (within ? `${within} > ` : prefixOf(file)) + titles.join(" > ");
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    return count === 1 ? id : `${id} #${count}`;
  };
}

module.exports = { SUITE, errorId, fileId, hookId, namer, retryId, wantsFile, wantsTest };
