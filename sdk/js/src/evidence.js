/** @file What the project's tests saw before any fix. Only `migrate` runs them, so an audit has nothing to tell. */

import { instance } from "./checks.js";
import { Node } from "./node.js";
import { facts } from "./project.js";

/**
 * @param {string} topic
 * @param {Node} node
 */
function ask(topic, node) {
  const { start, end, file } = instance(node, Node, "what is asked about must be a Node");
  return facts(`host:${topic} ${start} ${end} ${file.path}`).map(({ value }) => value);
}

/**
 * The names of the classes that an expression's values had, or nothing if no test evaluated it. The first answer is
 * always nothing. The host then runs the tests with probes, and checks the file again.
 * @param {Node} node
 */
export function seenTypes(node) {
  const names = ask("types", node);
  return names.length > 0 ? names : undefined;
}

/**
 * The warnings that the tests raised on a node's lines, and did not catch.
 * @param {Node} node
 */
export function warnings(node) {
  return ask("warnings", node).map((value) => {
    const space = value.indexOf(" ");
    return { category: value.slice(0, space), message: value.slice(space + 1) };
  });
}
