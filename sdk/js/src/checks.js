/** @file Checks values on their way to the host, where one of the wrong type would trap with no stack. */

import { Span } from "./span.js";

/**
 * A value as a log or an error shows it.
 * @param {unknown} value
 * @returns {string}
 */
export function show(value) {
  if (value instanceof Map || value instanceof Set) return show([...value]);
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (value instanceof Promise) return "a Promise (a rule cannot be async)";
  const plain = Object(value).toString ? String(value) : "[object Object]";
  if (typeof value !== "object" || plain !== "[object Object]") return plain;
  try {
    return JSON.stringify(value, (_, inner) => (inner instanceof Span ? inner.text : inner));
  } catch {
    return `{${Object.keys(Object(value)).join(", ")}}`;
  }
}

/**
 * @template T
 * @param {unknown} value
 * @param {new (...parameters: any[]) => T} wanted
 * @param {string} demand
 */
export function instance(value, wanted, demand) {
  if (value instanceof wanted) return value;
  throw new TypeError(`${demand}, not ${show(value)}`);
}

/**
 * @param {unknown} value
 * @param {string} what
 */
export function text(value, what) {
  if (typeof value === "string") return value;
  throw new TypeError(`${what} must be a string, not ${show(value)}`);
}

/**
 * @template {string} T
 * @param {T} value
 * @param {T[]} members
 * @param {string} what
 */
export function member(value, members, what) {
  if (members.includes(value)) return value;
  throw new RangeError(`${what} is one of ${members.join(", ")}, not ${show(value)}`);
}
