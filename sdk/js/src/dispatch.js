/** @file Turns the host's three calls into calls of the selected rules. */

import { instance, show, text } from "./checks.js";
import { setContext } from "./context.js";
import { File } from "./file.js";
import { Finding } from "./finding.js";
import { KIND_MASK, WORDS } from "./node.js";
import { isSelected, log } from "./project.js";

/** @import * as host from "recoat:plugin/host@1.0.0" */
/** @import { Found, Plugin, Rule } from "./manifest.js" */

/**
 * The component's exports.
 * @param {Plugin} plugin
 * @param {(stack: string) => string} trace Rewrites a stack of the bundle as one of the author's files.
 */
export function dispatcher(plugin, trace) {
  /**
   * @template T
   * @param {(handle: host.File) => T} body
   * @returns {(context: host.Context, handle: host.File) => T}
   */
  const exported = (body) => (context, handle) => {
    setContext(context);
    // The component has no standard output.
    Object.assign(console, { log, info: log, debug: log, warn: log, error: log, trace: log, dir: log });
    try {
      return body(handle);
    } catch (error) {
      // The bindings return a thrown string as the call's error, and trap on anything else.
      throw error instanceof Error ? `${error}\n${trace(error.stack ?? "")}`.trimEnd() : show(error);
    }
  };
  const selected = () => plugin.rules.filter((rule) => isSelected(rule.id));
  return {
    survey: exported((handle) => survey(plugin, new File(handle, true))),
    check: exported((handle) => check(selected(), new File(handle, true))),
    finish: exported(() => selected().flatMap((rule) => collect(rule, rule.finish?.()))),
  };
}

/**
 * @param {Plugin} plugin
 * @param {File} file
 */
function survey(plugin, file) {
  const facts = instance(plugin.survey?.(file) ?? [], Object, "`survey` must return pairs or an object");
  if (facts instanceof Promise) throw new TypeError("`survey` cannot be async");
  const pairs = Symbol.iterator in facts ? [.../** @type {Iterable<any>} */ (facts)] : Object.entries(facts);
  return pairs.map((pair) => {
    if (!Array.isArray(pair)) throw new TypeError(`a fact must be [key, value], not ${show(pair)}`);
    return [text(pair[0], "a fact's key"), text(pair[1], "a fact's value")];
  });
}

/**
 * @param {Rule[]} selected
 * @param {File} file
 */
function check(selected, file) {
  const rules = selected.filter((rule) => rule.check);
  if (!rules.length) return [];
  const { nodes, kinds } = file.tree;
  const wanted = new Set(rules.flatMap((rule) => rule.kinds));
  const byKind = kinds.map(({ name, named }) =>
    named && wanted.has(name) ? rules.filter((rule) => rule.kinds?.includes(name)) : undefined,
  );
  const findings = [];
  for (let at = 0, end = nodes.length; at < end; at += WORDS) {
    const interested = byKind[nodes[at] & KIND_MASK];
    if (!interested) continue;
    for (const rule of interested) findings.push(collect(rule, rule.check?.(file.node(at / WORDS))));
  }
  return findings.flat();
}

/**
 * @param {Rule} rule
 * @param {Found} found
 * @returns {host.Finding[]}
 */
function collect(rule, found) {
  if (!found) return [];
  const each = typeof found === "object" && Symbol.iterator in found ? [...found] : [found];
  const demand = `a result of the rule \`${rule.id}\` must be a Finding`;
  return each.map((finding) => ({ ...instance(finding, Finding, demand).raw, rule: rule.id }));
}
