/** @file Preloaded into Jest, whatever starts it: runs the wanted files one by one, and follows their tests. */
"use strict";

const Module = /** @type {any} */ (require("node:module"));
const { fileId, wantsFile } = require("./ids.cjs");
const { emit } = require("./job.cjs");
const { watchConsole } = require("./observe.cjs");
const { Report } = require("./report.cjs");

/** Recording lines keeps every file's modules alive, so a process that has grown this far makes way. */
const MOST_BYTES = 1200 << 20;

/** @type {InstanceType<typeof Report>} */
let report;
/** The project's own `testRunner`. */
let framework = "";

/** A hook that times out throws only a string, or nothing, and Jest pairs that with an error of its own. */
const thrown = (/** @type {unknown} */ error) => [error].flat().find(Boolean);
/** @type {(block: any) => string[]} */
const titlesOf = (block) => (block.parent ? [...titlesOf(block.parent), block.name] : []);

/** @param {any} environment */
function followCircus(environment) {
  /** @type {Map<unknown, string>} */
  const ids = new Map();
  /** @param {any} block */
  const select = (block) => {
    for (const child of [...(block.type ? [] : block.tests), ...block.children]) {
      if (child.children) {
        select(child);
        continue;
      }
      const id = report.name(titlesOf(child));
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
      select(state.rootDescribeBlock);
    } else if (id && event.name === "test_start" && event.test.mode !== "skip") {
      report.begin(id);
    } else if (id && (event.name === "test_skip" || event.name === "test_todo")) {
      report.skip(id, false);
    } else if (id && event.name === "test_done") {
      if (event.test.failing && event.test.errors.length === 0) report.skip(id);
      else report.end(id, event.test.errors.map(thrown));
    } else if (event.name === "hook_failure" && event.hook.type === "afterAll") {
      report.fail(thrown([event.error, event.hook.asyncError]), titlesOf(event.hook.parent));
    } else if (event.name === "error" && !state.currentlyRunningTest) {
      report.fail(event.error);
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
  watchConsole(environment.global.console);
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

/**
 * Gives each run of a file its id. Projects without a name are told apart by number, in an order that does not change.
 * @param {any[]} tests
 */
function identify(tests) {
  const configs = [...new Set(tests.map(({ context }) => context.config))];
  const texts = new Map(configs.map((config) => [config, JSON.stringify(config)]));
  configs.sort((one, other) => (String(texts.get(one)) < String(texts.get(other)) ? -1 : 1));
  const nameOf = (/** @type {any} */ { displayName }) => displayName?.name ?? displayName ?? "";
  /** @type {Map<string, number>} */
  const runs = new Map();
  const keyOf = (/** @type {any} */ test) => fileId(test.path, nameOf(test.context.config));
  for (const key of tests.map(keyOf)) runs.set(key, (runs.get(key) ?? 0) + 1);
  return tests.map((test) => {
    const { config } = test.context;
    const numbered = `${nameOf(config)} ${configs.indexOf(config) + 1}`.trim();
    return { test, file: runs.get(keyOf(test)) === 1 ? keyOf(test) : fileId(test.path, numbered) };
  });
}

/** @param {any} prototype Of jest-runner's class. */
function adapt(prototype) {
  const { runTests } = prototype;
  prototype.runTests = async function (/** @type {any[]} */ tests, /** @type {any[]} */ ...rest) {
    // Jest sums up in one error those that were reported as they happened.
    const onResult = (/** @type {any} */ { testExecError }) =>
      testExecError && !report.hasErrors && report.fail(testExecError);
    rest.push({ ...rest.pop(), serial: true });
    if (typeof rest[3] === "function") {
      const [, , result, failure] = rest;
      rest[2] = (/** @type {any[]} */ ...args) => (onResult(args[1]), result(...args));
      rest[3] = (/** @type {any[]} */ ...args) => (report.fail(args[1]), failure(...args));
    } else {
      this.on("test-file-success", (/** @type {any[]} */ [, result]) => onResult(result));
      this.on("test-file-failure", (/** @type {any[]} */ [, error]) => report.fail(error));
    }
    const wanted = identify(tests).filter(({ file }) => wantsFile(file));
    wanted.sort((one, other) => (one.file < other.file ? -1 : 1));
    emit({ plan: wanted.map(({ file }) => file) });
    const configs = new Map(tests.map(({ context: { config } }) => [config, { ...config, testRunner: __filename }]));
    for (const { test, file } of wanted) {
      framework = test.context.config.testRunner;
      report = new Report(file);
      const context = { ...test.context, config: configs.get(test.context.config) };
      await runTests.call(this, [{ ...test, context }], ...rest);
      report.close();
      if (process.memoryUsage.rss() > MOST_BYTES && test !== wanted.at(-1)?.test) process.exit();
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
