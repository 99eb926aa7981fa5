/** @file The steps of one test file, as every runner's adapter reports them. */
"use strict";

const { describe } = require("./failure.cjs");
const { hookId, namer, wantsTest } = require("./ids.cjs");
const { emit, job } = require("./job.cjs");
const lines = require("./lines.cjs");
const { forget, watchConsole } = require("./observe.cjs");

/** @import { Stage } from "./job.cjs" */

const { uptime } = process;

/**
 * V8 goes through every function of the process to say which lines ran, so to ask for each test costs the square of
 * their number. Past this many in a file, tests that pass share their lines with their neighbours, in ever larger sets.
 */
const TRACED_ALONE = 500;
const TESTS_PER_GROWTH = 20;

class Report {
  /** @type {Map<string, number>} When each running test began. */
  begun = new Map();
  isLoaded = false;
  hasErrors = false;
  ended = 0;
  /** How many of those have ended since lines were last taken. */
  untraced = 0;

  /** @param {string} file */
  constructor(file) {
    this.file = file;
    this.name = namer(file);
    if (job.coverage) lines.start();
    lines.take();
    watchConsole(console);
    forget();
    emit({ open: file, worker: process.pid });
  }

  /** @param {string} id */
  wants(id) {
    return wantsTest(this.file, id);
  }

  loaded() {
    if (!this.isLoaded) emit({ trace: lines.take(), loaded: true });
    this.isLoaded = true;
  }

  mixed() {
    emit({ mixed: true });
  }

  /**
   * @param {string} id
   * @param {string} [within] The test that this is a subtest of.
   */
  begin(id, within) {
    this.loaded();
    emit({ trace: this.ended < TRACED_ALONE ? lines.take(true) : undefined, begin: id, within });
    forget();
    this.begun.set(id, uptime());
  }

  /**
   * @param {string} id
   * @param {unknown[]} errors None if it passed.
   * @param {Stage} stage
   */
  end(id, errors, stage = "call") {
    const failure = errors.length > 0 ? describe(errors[0], stage) : null;
    const seconds = uptime() - (this.begun.get(id) ?? uptime());
    this.begun.delete(id);
    const isDue = failure !== null || this.untraced * TESTS_PER_GROWTH >= this.ended - TRACED_ALONE;
    [this.ended, this.untraced] = [this.ended + 1, isDue ? 0 : this.untraced + 1];
    const trace = isDue ? lines.take() : undefined;
    if (job.coverage && this.ended === TRACED_ALONE + 1) {
      trace?.notes.push(`Past ${TRACED_ALONE} tests in one file, a line may be credited to a neighbouring test.`);
    }
    emit({ trace, result: { id, skipped: false, failure, seconds } });
  }

  /**
   * Also for an expected failure, whose lines must not be taken for the next test's.
   * @param {string} id
   */
  skip(id, hasRun = this.begun.has(id)) {
    const result = { id, skipped: true, failure: null, seconds: 0 };
    if (this.begun.delete(id) || this.wants(id)) emit({ trace: hasRun ? lines.take() : undefined, result });
  }

  /**
   * @param {unknown} error One that belongs to no test.
   * @param {string[]} titles Of the suite whose hook failed. There are none for the file itself.
   */
  fail(error, titles = []) {
    const failure = describe(error, this.isLoaded ? "teardown" : "import");
    this.hasErrors = true;
    if (titles.length === 0) emit({ broken: failure });
    else emit({ result: { id: hookId(this.file, titles), skipped: false, failure, seconds: 0 } });
  }

  close(trace = lines.take()) {
    emit({ trace, close: true });
  }
}

module.exports = { Report };
