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
const { WHOLE_SUITE, job, wantsFile } = require("./job.cjs");
const { Ledger } = require("./ledger.cjs");

const MOST_DEATHS = 25;
/** The least time for the work between tests, so that a short limit does not catch a slow start. */
const IDLE_SECONDS = 45;
const GRACE_SECONDS = 3;

const channel = Number(process.argv.at(-1));
const folder = fs.mkdtempSync(join(require("node:os").tmpdir(), "recoat-"));
/** @type {string[]} */
const settled = [];
let [starts, deaths] = [0, 0];

/** @param {object} event */
function send(event) {
  const whole = (/** @type {string} */ _key, /** @type {unknown} */ value) =>
    typeof value === "string" ? Buffer.from(value).toString() : value;
  fs.writeFileSync(channel, `${JSON.stringify(event, whole)}\n`);
}

/**
 * @param {InstanceType<typeof Ledger>} ledger
 * @param {boolean} isOver Whether the file needs no other start.
 */
function settle(ledger, isOver) {
  ledger.entries().forEach(send);
  settled.push(...ledger.results.keys(), ...(isOver ? [ledger.file] : []));
}

/**
 * Runs one command to its end, and says whether tests are left for another start of it.
 * @param {{file?: string, argv: string[]}} command
 */
async function attempt({ file, argv }) {
  const [events, path] = ["events", "job"].map((name) => join(folder, `${name}-${starts}`));
  starts += 1;
  fs.writeFileSync(path, JSON.stringify({ ...job, settled, events }));
  const [input, buffer, decoder] = [fs.openSync(events, "w+"), Buffer.alloc(1 << 20), new StringDecoder()];
  const env = { ...process.env, RECOAT_JOB: path };
  const child = spawn(process.execPath, argv, { env, stdio: ["ignore", "inherit", "inherit"] });
  /** @type {string | undefined} */
  let exit;
  child.on("exit", (code, signal) => (exit = signal ? `was killed by ${signal}` : `exited with code ${code}`));
  child.on("error", (error) => (exit = `did not start: ${error.message}`));

  const suite = new Ledger(WHOLE_SUITE);
  let ledger = file === undefined ? undefined : new Ledger(file);
  let [unread, since, isHung, isAgain, hasRun] = ["", process.uptime(), false, false, false];
  watching: for (;;) {
    // The exit is looked at first: whatever was written before it is then still read.
    const hasExited = exit !== undefined;
    for (let size; (size = fs.readSync(input, buffer)) > 0; ) unread += decoder.write(buffer.subarray(0, size));
    const lines = unread.split("\n");
    unread = lines.pop() ?? "";
    for (const line of lines) {
      /** @type {import("./job.cjs").Event} */
      const event = JSON.parse(line);
      since = process.uptime();
      // A runner goes on to another file, or to its end, when a worker dies.
      if (event.open && ledger && ledger.file !== event.open) break watching;
      if (event.open) [ledger, hasRun] = [new Ledger(event.open), true];
      (ledger ?? suite).add(event);
      isAgain ||= Boolean(event.again);
      if (event.close && ledger) settle(ledger, true);
      if (event.close) ledger = undefined;
    }
    const limit = ledger?.running ? job.timeout + GRACE_SECONDS : Math.max(job.timeout, IDLE_SECONDS);
    isHung = !hasExited && process.uptime() - since > limit;
    if (hasExited || isHung) break;
    await sleep(10);
  }
  child.kill("SIGKILL");
  if (ledger?.worker && ledger.worker !== child.pid) {
    try {
      process.kill(ledger.worker, "SIGKILL");
    } catch {
      // It is gone already.
    }
  }
  fs.closeSync(input);

  const [kind, message] = isHung
    ? ["Timeout", `still running after ${Math.floor(process.uptime() - since)}s, and killed`]
    : ["Crash", `the tests' process ${exit ?? "died"}`];
  if (ledger) {
    const wasTest = ledger.blame(kind, message, process.uptime() - since);
    const isStuck = ledger.running !== undefined && settled.includes(ledger.running);
    settle(ledger, !wasTest || isStuck);
    deaths += 1;
    return file === undefined || (wasTest && !isStuck);
  }
  if (!hasRun && !job.only && starts === 1 && exit !== "exited with code 0") send({ usage: {} });
  if (isHung && !hasRun) suite.blame(kind, message, 0);
  if (suite.broken) settle(suite, false);
  return isAgain;
}

async function main() {
  for (const command of commands(job).filter(({ file }) => file === undefined || wantsFile(file))) {
    while (await attempt(command)) {
      if (deaths >= MOST_DEATHS) {
        return send({ note: { text: `A run was given up after ${MOST_DEATHS} tests crashed or hung the runner.` } });
      }
      send({ restart: {} });
    }
  }
  send({ done: {} });
}

main().then(() => process.exit());
