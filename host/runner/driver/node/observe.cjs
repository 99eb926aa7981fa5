/** @file Loaded into each process under test: reports the classes that pass through probes, and the warnings. */
"use strict";

// Taken now, because tests replace these with mocks.
const { appendFileSync } = require("node:fs");
const { isProxy } = require("node:util").types;
const { describe } = require("./failure.cjs");
const { emit, job } = require("./job.cjs");
const { getOwnPropertyDescriptor, getPrototypeOf } = Object;
const { stringify } = JSON;

/** @import { Observed } from "./job.cjs" */

const MESSAGE_CHARACTERS = 300;
/** For one test. A message that quotes a value can differ every time. */
const MOST_WARNINGS = 200;
/** A library may have many frames of its own between the project and its warning. */
const STACK_FRAMES = 60;
const DEPRECATION = /deprecat/i;

/** Where a test command's processes report, since they have no job. */
const journal = process.env.RECOAT_JOURNAL;
/** @type {Map<number, Set<unknown>>} For each probe, the prototypes and the primitive types that it has reported. */
const probed = new Map();
/** @type {Set<string>} */
const warned = new Set();
const watched = new WeakSet();

/** @param {Observed} observed */
function report(observed) {
  try {
    if (job.events) emit({ trace: { whole: {}, partial: [], notes: [], observed } });
    else if (journal) appendFileSync(journal, `${stringify(observed)}\n`);
  } catch {
    // A test may have left no descriptor free, and must not hear of that from here.
  }
}

/**
 * Reads only what is stored, so that no getter and no proxy of the project runs.
 * @param {object | null} prototype
 * @returns {string}
 */
function classNameOf(prototype) {
  if (prototype === null || isProxy(prototype)) return "Object";
  const constructor = getOwnPropertyDescriptor(prototype, "constructor")?.value;
  const isClass = typeof constructor === "function" && !isProxy(constructor);
  const name = isClass ? getOwnPropertyDescriptor(constructor, "name")?.value : undefined;
  return typeof name === "string" && name !== "" ? name : classNameOf(getPrototypeOf(prototype));
}

/**
 * @template T
 * @param {number} id
 * @param {T} value
 */
function probe(id, value) {
  const type = value === null ? "null" : typeof value;
  const kind = type !== "object" ? type : isProxy(value) ? "Proxy" : getPrototypeOf(value);
  const kinds = probed.get(id) ?? new Set();
  if (!kinds.has(kind)) {
    probed.set(id, kinds.add(kind));
    report({ probes: { [typeof kind === "string" ? kind : classNameOf(kind)]: [id] } });
  }
  return value;
}

/**
 * Reports a warning at the project's innermost frame, if it has one.
 * @param {string} category
 * @param {string} text
 */
function noteWarning(category, text) {
  if (warned.size >= MOST_WARNINGS) return;
  const { stackTraceLimit } = Error;
  Reflect.set(Error, "stackTraceLimit", STACK_FRAMES);
  const frame = describe(new Error(), "call").frames.at(-1);
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  const message = Buffer.from(text.trim().split("\n")[0].slice(0, MESSAGE_CHARACTERS)).toString();
  const key = `${frame} ${category} ${message}`;
  if (!frame || warned.has(key)) return;
  warned.add(key);
  const isDeprecation = DEPRECATION.test(`${category} ${text}`);
  report({ warnings: [{ path: frame[0], line: frame[1], category, message, is_deprecation: isDeprecation }] });
}

/**
 * Libraries that also run in browsers tell of deprecations through the console.
 * @param {any} console
 */
function watchConsole(console) {
  if (!console || watched.has(console)) return;
  watched.add(console);
  for (const method of ["warn", "error"]) {
    const write = console[method];
    console[method] = function (/** @type {unknown[]} */ ...args) {
      if (typeof args[0] === "string" && DEPRECATION.test(args[0])) noteWarning(`console.${method}`, args[0]);
      return write.apply(this, args);
    };
  }
}

/** Has everything reported again, for the test that comes next. */
function forget() {
  probed.clear();
  warned.clear();
}

const { emitWarning } = process;
process.emitWarning = function (/** @type {any[]} */ ...args) {
  const [warning, options] = args;
  const isText = typeof warning === "string";
  const category = isText ? (typeof options === "string" ? options : options?.type) : warning?.name;
  noteWarning(String(category || "Warning").replaceAll(" ", ""), String(isText ? warning : warning?.message));
  return Reflect.apply(emitWarning, this, args);
};
Object.defineProperty(process, "__recoat__", { value: probe, configurable: true });

module.exports = { forget, watchConsole };
