/**
 * @file Starts the runner, passes its results on to the host, and starts it again after a hang or a crash.
 *
 * The runners' workers inherit no descriptor, so their events come through a file.
 */
"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { join } = require("node:path");
const { StringDecoder } = require("node:string_decoder");
const { setTimeout: sleep } = require("node:timers/promises");
const { commands } = require("./commands.cjs");
const { SUITE, wantsFile } = require("./ids.cjs");
const { job, root } = require("./job.cjs");
const { Ledger } = require("./ledger.cjs");

/**
 * @import { Event } from "./job.cjs"
 * @typedef {InstanceType<typeof Ledger>} FileLedger
 * @typedef {{isClean: boolean, isHung: boolean, kind: string, message: string, seconds: number}} End
 */

const MOST_DEATHS = 25;
/** The least time for the work between tests, so that a short limit does not catch a slow start. */
const IDLE_SECONDS = 45;
const GRACE_SECONDS = 3;

const channel = Number(process.argv.at(-1));
const folder = fs.mkdtempSync(join(require("node:os").tmpdir(), "recoat-"));
/** @type {string[]} */
const settled = [];
let [starts, deaths, failures] = [0, 0, 0];

const preloading = (/** @type {string} */ name) => ` --require ${JSON.stringify(join(__dirname, name))}`;

/** @param {object} event */
function send(event) {
  const whole = (/** @type {string} */ _key, /** @type {unknown} */ value) =>
    typeof value === "string" ? Buffer.from(value).toString() : value;
  fs.writeFileSync(channel, `${JSON.stringify(event, whole)}\n`);
}

/**
 * Ends without saying that the run is done, so that the host knows it for incomplete.
 * @param {string} reason
 */
function giveUp(reason) {
  send({ note: { text: `A run was given up ${reason}.` } });
  process.exit();
}

/**
 * @param {FileLedger} ledger
 * @param {boolean} isOver Whether the file needs no other start.
 */
function settle(ledger, isOver) {
  ledger.entries().forEach(send);
  failures += ledger.errors.length + [...ledger.results.values()].filter(({ failure }) => failure).length;
  settled.push(...ledger.results.keys(), ...(isOver ? [ledger.file] : []));
}

/**
 * Runs a program until it ends, hangs, or `onEvent` returns false.
 * @param {{program: string, argv: string[], env?: object}} command
 * @param {(event: Event) => boolean} onEvent
 * @param {() => boolean} isInTest
 * @returns {Promise<End>}
 */
async function watch({ program, argv, env }, onEvent, isInTest) {
  const [events, path] = ["events", "job"].map((name) => join(folder, `${name}-${starts}`));
  starts += 1;
  fs.writeFileSync(path, JSON.stringify({ ...job, settled, events }));
  const [input, buffer, decoder] = [fs.openSync(events, "w+"), Buffer.alloc(1 << 20), new StringDecoder()];
  /** @type {NodeJS.ProcessEnv} */
  const variables = { ...process.env, ...job.env, ...env, RECOAT_JOB: path };
  // A run that records no lines is one with probes, which the tests' own subprocesses may reach too.
  if (!job.coverage) variables.NODE_OPTIONS = (variables.NODE_OPTIONS ?? "") + preloading("observe.cjs");
  const child = spawn(program, argv, { env: variables, stdio: ["ignore", "inherit", "inherit"] });
  /** @type {string | undefined} */
  let exit;
  child.on("exit", (code, signal) => (exit = signal ? `was killed by ${signal}` : `exited with code ${code}`));
  child.on("error", (error) => (exit = `did not start: ${error.message}`));

  let [unread, since, isHung] = ["", process.uptime(), false];
  for (;;) {
    // The exit is looked at first: whatever was written before it is then still read.
    const hasExited = exit !== undefined;
    for (let size; (size = fs.readSync(input, buffer)) > 0; ) unread += decoder.write(buffer.subarray(0, size));
    const lines = unread.split("\n");
    unread = lines.pop() ?? "";
    if (!lines.every((line) => onEvent(JSON.parse(line)))) break;
    if (lines.length > 0) since = process.uptime();
    const limit = isInTest() ? job.timeout + GRACE_SECONDS : Math.max(job.timeout, IDLE_SECONDS);
    isHung = !hasExited && process.uptime() - since > limit;
    if (hasExited || isHung) break;
    await sleep(10);
  }
  const [isClean, seconds] = [child.exitCode === 0, process.uptime() - since];
  child.kill("SIGKILL");
  fs.closeSync(input);
  const [kind, message] = isHung
    ? ["Timeout", `still running after ${Math.floor(seconds)}s, and killed`]
    : ["Crash", `the tests' process ${exit ?? "died"}`];
  return { isClean, isHung, kind, message, seconds };
}

/**
 * Fails what a file was doing when its process ended, and says whether it has tests left for another start.
 * @param {FileLedger} ledger
 * @param {End} end
 */
function recover(ledger, { kind, message, seconds }) {
  try {
    if (ledger.worker) process.kill(ledger.worker, "SIGKILL");
  } catch {
    // It is gone already.
  }
  ledger.blame(kind, message, seconds);
  const canGoOn = ledger.running.length > 0 && !settled.includes(ledger.running[0]);
  settle(ledger, !canGoOn);
  deaths += 1;
  return canGoOn;
}

/**
 * Runs one command to its end, and says whether tests are left for another start of it.
 * @param {{file?: string, argv: string[]}} command
 */
async function attempt({ file, argv }) {
  const suite = new Ledger(file ?? SUITE);
  let ledger = file === undefined ? undefined : new Ledger(file);
  /** @type {Set<string>} The files of the runner's plan that it has not opened. */
  const awaited = new Set();
  const failuresBefore = failures;
  let [hasPlan, hasRun, isFinished] = [false, false, false];
  const onEvent = (/** @type {Event} */ event) => {
    // A runner goes on to another file, or to its end, when a worker dies.
    if (ledger && (event.finished || (event.open && event.open !== ledger.file))) return false;
    event.plan?.forEach((planned) => awaited.add(planned));
    if (event.open) [ledger, hasRun] = [new Ledger(event.open), true];
    if (event.open) awaited.delete(event.open);
    hasPlan ||= event.plan !== undefined;
    isFinished ||= Boolean(event.finished);
    (ledger ?? suite).add(event);
    if (event.close && ledger) settle(ledger, true);
    if (event.close) ledger = undefined;
    return true;
  };
  const end = await watch({ program: process.execPath, argv }, onEvent, () => Boolean(ledger?.running.length));
  if (ledger) return recover(ledger, end) || file === undefined;

  const isRefused = !hasPlan && !hasRun && !end.isClean && !end.isHung;
  if (isRefused && !job.only && starts === 1) send({ usage: {} });
  else if (isRefused && starts > 1) giveUp("because the runner did not start again");
  if (awaited.size > 0 && !isFinished && !hasRun) giveUp(`because ${end.message} before it reached a test`);
  if (awaited.size > 0 && !isFinished) return true;
  for (const unopened of awaited) {
    const missed = new Ledger(unopened);
    missed.blame("Crash", suite.errors[0]?.message ?? "the runner never loaded this file", 0);
    settle(missed, true);
  }
  // The real runner fails for an error that no test owns, as in a global teardown.
  const isUnexplained = hasRun && !end.isClean && !end.isHung && failures === failuresBefore;
  suite.isLoaded = hasRun;
  if (isUnexplained || (end.isHung && !hasRun)) suite.blame(isUnexplained ? "Exit" : end.kind, end.message, 0);
  if (suite.errors.length > 0) settle(suite, false);
  return false;
}

/** Runs a package's script whole, as one test. */
async function runScript() {
  const manifest = join(job.folder, "package.json");
  const [ledger, id, since] = [new Ledger(manifest), `${manifest}::${job.script}`, process.uptime()];
  ledger.add({ begin: id });
  const env = job.coverage ? { NODE_OPTIONS: (process.env.NODE_OPTIONS ?? "") + preloading("command.cjs") } : {};
  const onEvent = (/** @type {Event} */ event) => (ledger.add(event), true);
  const end = await watch({ program: job.program, argv: job.args, env }, onEvent, () => false);
  const seconds = process.uptime() - since;
  if (end.isClean) ledger.add({ result: { id, skipped: false, failure: null, seconds } });
  else ledger.blame(end.isHung ? end.kind : "Exit", end.message, seconds);
  settle(ledger, true);
}

async function runTests() {
  for (const command of commands(job).filter(({ file }) => file === undefined || wantsFile(file))) {
    while (await attempt(command)) {
      if (deaths >= MOST_DEATHS) giveUp(`after ${MOST_DEATHS} tests crashed or hung the runner`);
      send({ restart: {} });
    }
  }
}

process.chdir(join(root, job.folder));
(job.runner === "script" ? runScript() : runTests()).then(() => {
  send({ done: {} });
  process.exit();
});
