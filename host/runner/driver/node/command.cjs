/** @file Preloaded into every Node process of a test command: adds the lines that it ran to an LCOV file. */
"use strict";

const { appendFileSync } = require("node:fs");

const file = process.env.RECOAT_LINES;
const isPackageManager = /\/(npm|npx|yarn|pnpm)(-cli)?(\.c?js)?$/.test(process.argv[1] ?? "");
if (file && process.features.inspector && !isPackageManager) {
  const lines = require("./lines.cjs");
  lines.start();
  const write = () => {
    const records = Object.entries(lines.take()).map(
      ([path, numbers]) => `SF:${path}\n${numbers.map((line) => `DA:${line},1\n`).join("")}end_of_record\n`,
    );
    appendFileSync(file, records.join(""));
  };
  process.on("exit", write);
}
