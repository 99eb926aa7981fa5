/** @file Describes whatever a test threw. */
"use strict";

const { stripVTControlCharacters } = require("node:util");
const { ownPath } = require("./job.cjs");

/** @import { Failure, Frame, Stage } from "./job.cjs" */

const MESSAGE_CHARACTERS = 2000;
const MOST_CAUSES = 4;
const FRAME = /^\s+at (?:async )?(?:(.*?) \()?((?:file:\/)?\/.*?):(\d+):\d+\)?$/;
/** Where Babel, and then Node and esbuild, say that a syntax error is. */
const SYNTAX_PLACES = [/(\/[^:\n]+): .*\((\d+):\d+\)/, /^((?:file:\/)?\/[^:\n]+):(\d+)/m];

/**
 * @param {RegExpExecArray | null} match
 * @param {string} name
 * @returns {Frame[]}
 */
function frame(match, name) {
  const [place, line] = match?.slice(-2) ?? [];
  const path = place && ownPath(place);
  return path ? [[path, Number(line), name]] : [];
}

/**
 * @param {any} error
 * @param {Stage} stage
 * @returns {Failure}
 */
function describeOne(error, stage) {
  const message = stripVTControlCharacters(String(typeof error === "object" ? (error?.message ?? "") : error));
  const stack = stripVTControlCharacters(String(error?.stack ?? ""));
  const frames = stack.split("\n").flatMap((line) => {
    const match = FRAME.exec(line);
    const name = match?.[1] ?? "<anonymous>";
    return frame(match, stage === "import" && name.endsWith("<anonymous>") ? "<module>" : name);
  });
  frames.reverse();
  let kind = error?.matcherResult ? "AssertionError" : String(error?.name || "Error");
  if (stage === "import" && (kind === "SyntaxError" || /^(Transform failed|Parse failure)/.test(message))) {
    const places = SYNTAX_PLACES.flatMap((place) => frame(place.exec(`${message}\n${stack}`), "<module>"));
    frames.push(...places.slice(0, 1));
    [kind, stage] = ["SyntaxError", "compile"];
  }
  // A lone surrogate, which cutting can leave, is not valid JSON to the host.
  return { stage, kind, message: Buffer.from(message.slice(0, MESSAGE_CHARACTERS)).toString(), frames, causes: [] };
}

/**
 * @param {any} error
 * @param {Stage} stage
 */
function describe(error, stage) {
  const failure = describeOne(error, stage);
  for (let cause = error?.cause; cause && failure.causes.length < MOST_CAUSES; cause = cause.cause) {
    failure.causes.push(describeOne(cause, stage));
  }
  return failure;
}

module.exports = { describe };
