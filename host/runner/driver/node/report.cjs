/** @file The steps of one test file, as every runner's adapter reports them. */
"use strict";

const { describe } = require("./failure.cjs");
const { emit, job, namer, wantsTest } = require("./job.cjs");
const lines = require("./lines.cjs");

/** @import { Stage } from "./job.cjs" */

const { uptime } = process;

class Report {
  /** @param {string} file */
  constructor(file) {
    this.file = file;
    this.name = namer(file);
    this.since = uptime();
    this.isLoaded = false;
    if (job.coverage) lines.start();
    lines.take();
    emit({ open: file, worker: process.pid });
  }

  /** @param {string} id */
  wants(id) {
    return wantsTest(this.file, id);
  }

  loaded() {
    if (!this.isLoaded) emit({ lines: lines.take(), loaded: true });
    this.isLoaded = true;
  }

  mixed() {
    emit({ mixed: true });
  }

  /** @param {string} id */
  begin(id) {
    this.loaded();
    emit({ lines: lines.take(), begin: id });
    this.since = uptime();
  }

  /**
   * @param {string} id
   * @param {unknown[]} errors None if it passed.
   * @param {Stage} stage
   */
  end(id, errors, stage = "call") {
    const failure = errors.length > 0 ? describe(errors[0], stage) : null;
    emit({ lines: lines.take(), result: { id, skipped: false, failure, seconds: uptime() - this.since } });
  }

  /** @param {string} id */
  skip(id) {
    if (this.wants(id)) emit({ result: { id, skipped: true, failure: null, seconds: 0 } });
  }

  /** @param {unknown} error */
  fail(error) {
    emit({ broken: describe(error, this.isLoaded ? "teardown" : "import") });
  }

  close() {
    emit({ lines: lines.take(), close: true });
  }
}

module.exports = { Report };
