/** @file Preloaded into every Node process of a test command or script: reports what it ran and saw. */
"use strict";

const { appendFileSync } = require("node:fs");

const isPackageManager = /\/(npm|npx|yarn|pnpm)(-cli)?(\.c?js)?$/.test(process.argv[1] ?? "");
const { RECOAT_JOB: jobFile, RECOAT_LINES: lcovFile } = process.env;
if ((jobFile || lcovFile) && !isPackageManager) {
  const { emit } = require("./job.cjs");
  const lines = require("./lines.cjs");
  require("./observe.cjs").watchConsole(console);
  lines.start();
  process.on("exit", () => {
    const trace = lines.takeLast();
    if (!lcovFile) return emit({ trace });
    const records = Object.entries(trace.whole).map(
      ([path, numbers]) => `SF:${path}\n${numbers.map((line) => `DA:${line},1\n`).join("")}end_of_record\n`,
    );
    appendFileSync(lcovFile, records.join(""));
  });
}
