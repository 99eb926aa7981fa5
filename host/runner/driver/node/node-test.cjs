/**
 * @file Preloaded into one file of node:test, whose tests it follows.
 *
 * Reporters hear of a test too late to tell its lines from the next one's, and cannot skip it.
 * Each test is an async resource, though, which leads to the class that runs it.
 */
"use strict";

const { AsyncResource, createHook } = require("node:async_hooks");
const { isMainThread } = require("node:worker_threads");
const { fileId } = require("./job.cjs");
const { Report } = require("./report.cjs");

/** @type {(test: any) => any[]} The suites and tests from the outermost to this one. */
const lineage = (test) => (test.parent ? [...lineage(test.parent), test] : []);
const isTest = (/** @type {any} */ test) => test.constructor.name === "Test" && Boolean(test.parent);
const thrown = (/** @type {any} */ { error }) => (error?.code === "ERR_TEST_FAILURE" && error.cause) || error;

function follow() {
  const report = new Report(fileId(process.argv[1]));
  /** @type {Map<unknown, string>} */
  const ids = new Map();
  const [running, ended] = [new Set(), new Set()];
  const idOf = (/** @type {any} */ test) => {
    const id = ids.get(test) ?? report.name(lineage(test).map(({ name }) => name));
    ids.set(test, id);
    return id;
  };

  /** @param {any} prototype */
  function adapt(prototype) {
    const { run, postRun } = prototype;
    prototype.run = function (/** @type {unknown[]} */ ...args) {
      if (isTest(this) && !lineage(this.parent).some(isTest)) {
        if (report.wants(idOf(this))) {
          if (running.add(this).size > 1) report.mixed();
          report.begin(idOf(this));
        } else {
          Object.assign(this, { fn() {}, skipped: true });
        }
      }
      return run.apply(this, args);
    };
    prototype.postRun = function (/** @type {unknown[]} */ ...args) {
      if (isTest(this) && !ended.has(this)) {
        ended.add(this);
        running.delete(this);
        if (this.skipped || this.isTodo) report.skip(idOf(this));
        else report.end(idOf(this), this.passed ? [] : [thrown(this) ?? thrown(this.parent) ?? "cancelled"]);
      } else if (!isTest(this) && this.error && this.error.failureType !== "subtestsFailed") {
        report.fail(thrown(this));
      }
      return postRun.apply(this, args);
    };
  }

  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      let prototype = resource;
      while (Object.getPrototypeOf(prototype) !== AsyncResource.prototype) prototype = Object.getPrototypeOf(prototype);
      adapt(prototype);
    },
  }).enable();

  let isOver = false;
  process.on("beforeExit", () => (isOver = true));
  process.on("uncaughtExceptionMonitor", (error) => {
    if (running.size > 0 && ended.size > 0) return;
    isOver = true;
    report.fail(error);
  });
  process.on("exit", (code) => {
    if (running.size > 0 || !(isOver || ended.size > 0)) return;
    // As for `node --test`, a file without tests is a test.
    if (ids.size === 0 && code === 0) report.end(report.file, []);
    else if (ids.size === 0) report.fail(`the file exited with code ${code}`);
    report.close();
  });
}

// A process or a thread that a test starts is not a test file.
process.execArgv = process.execArgv.filter((option) => option !== `--require=${__filename}`);
if (isMainThread) follow();
