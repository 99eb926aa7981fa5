/** @file Preloaded into Jest, whatever starts it: runs the wanted files one by one, and follows their tests. */
"use strict";

const Module = /** @type {any} */ (require("node:module"));
const { emit, fileId, wantsFile } = require("./job.cjs");
const { Report } = require("./report.cjs");

/** Recording lines keeps every file's modules alive, so a process that has grown this far makes way. */
const MOST_BYTES = 1200 << 20;

/** @type {InstanceType<typeof Report>} */
let report;
/** The project's own `testRunner`. */
let framework = "";

/** @param {any} environment */
function followCircus(environment) {
  /** @type {Map<unknown, string>} */
  const ids = new Map();
  /** @type {(block: any, titles: string[]) => void} */
  const select = (block, titles) => {
    for (const child of [...(block.type ? [] : block.tests), ...block.children]) {
      if (child.children) {
        select(child, [...titles, child.name]);
        continue;
      }
      const id = report.name([...titles, child.name]);
      ids.set(child, id);
      if (child.concurrent) report.mixed();
      if (!report.wants(id)) child.mode = "skip";
    }
  };
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    const id = ids.get(event.test);
    if (event.name === "run_start") {
      report.loaded();
      select(state.rootDescribeBlock, []);
    } else if (id && event.name === "test_start" && event.test.mode !== "skip") {
      report.begin(id);
    } else if (id && (event.name === "test_skip" || event.name === "test_todo")) {
      report.skip(id);
    } else if (id && event.name === "test_done") {
      // A hook that times out throws only a string, or nothing.
      const errors = event.test.errors.map((/** @type {unknown} */ error) => [error].flat().find(Boolean));
      if (event.test.failing && errors.length === 0) report.skip(id);
      else report.end(id, errors);
    }
    return own?.(event, state);
  };
}

/**
 * Jest's default framework before version 27.
 * @param {any} jasmine Its environment.
 */
function followJasmine(jasmine) {
  const ids = new Map();
  const own = jasmine.specFilter;
  jasmine.specFilter = (/** @type {any} */ spec) => {
    ids.set(spec.id, report.name([spec.getFullName()]));
    return report.wants(ids.get(spec.id)) && own.call(jasmine, spec);
  };
  jasmine.addReporter({
    jasmineStarted: () => report.loaded(),
    specStarted: (/** @type {any} */ { id }) => report.wants(ids.get(id)) && report.begin(ids.get(id)),
    specDone(/** @type {any} */ { id, status, failedExpectations: [failed] }) {
      if (status !== "passed" && status !== "failed") report.skip(ids.get(id));
      else report.end(ids.get(id), failed ? [failed.error?.stack ? failed.error : failed] : []);
    },
  });
}

/**
 * Stands in for the project's `testRunner`, which is the one place that is given the environment.
 * @param {any[]} args
 */
function runFile(...args) {
  const [, , environment, runtime, path] = args;
  followCircus(environment);
  for (const method of framework.includes("jasmine") ? ["requireModule", "unstable_importModule"] : []) {
    const load = runtime[method];
    runtime[method] = (/** @type {unknown[]} */ ...what) => {
      if (what[0] === path && what[1] === undefined) followJasmine(environment.global.jasmine.getEnv());
      return load.apply(runtime, what);
    };
  }
  const loaded = require(framework);
  return (loaded.default ?? loaded)(...args);
}

/** @param {any} prototype Of jest-runner's class. */
function adapt(prototype) {
  const { runTests } = prototype;
  prototype.runTests = async function (/** @type {any[]} */ tests, /** @type {any[]} */ ...rest) {
    const onResult = (/** @type {any} */ { testExecError }) => testExecError && report.fail(testExecError);
    rest.push({ ...rest.pop(), serial: true });
    if (typeof rest[3] === "function") {
      const [, , result, failure] = rest;
      rest[2] = (/** @type {any[]} */ ...args) => (onResult(args[1]), result(...args));
      rest[3] = (/** @type {any[]} */ ...args) => (report.fail(args[1]), failure(...args));
    } else {
      this.on("test-file-success", (/** @type {any[]} */ [, result]) => onResult(result));
      this.on("test-file-failure", (/** @type {any[]} */ [, error]) => report.fail(error));
    }
    const wanted = tests.filter(({ path }) => wantsFile(fileId(path)));
    const configs = new Map(wanted.map(({ context: { config } }) => [config, { ...config, testRunner: __filename }]));
    for (const test of wanted.sort((a, b) => (a.path < b.path ? -1 : 1))) {
      framework = test.context.config.testRunner;
      report = new Report(fileId(test.path));
      const context = { ...test.context, config: configs.get(test.context.config) };
      await runTests.call(this, [{ ...test, context }], ...rest);
      report.close();
      if (process.memoryUsage.rss() > MOST_BYTES && test !== wanted.at(-1)) {
        emit({ again: true });
        process.exit();
      }
    }
  };
}

const loadScript = Module._extensions[".js"];
Module._extensions[".js"] = (/** @type {NodeJS.Module} */ module, /** @type {string} */ path) => {
  loadScript(module, path);
  if (path.endsWith("/jest-runner/build/index.js")) adapt((module.exports.default ?? module.exports).prototype);
};
// A process that a test forks is not Jest.
process.execArgv = process.execArgv.filter((option) => option !== `--require=${__filename}`);

module.exports = runFile;
