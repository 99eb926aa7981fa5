/** @file Where code reads an environment variable, and where the project documents one. */

import { project } from "recoat-sdk";

/** @import { Node } from "recoat-sdk" */

export const PAGE = "docs/environment.md";
export const TRIGGERS = ["environ", "getenv"];

/**
 * The name of the variable that an expression reads, if a plain string gives it.
 * @param {Node} node
 */
export function variable(node) {
  let key;
  if (node.kind === "call" && node.field("function")?.means("os.getenv", "os.environ.get")) {
    key = node.arguments[0];
  } else if (node.kind === "subscript" && !node.fills("assignment", "left")) {
    key = node.field("value")?.means("os.environ") ? node.field("subscript") : undefined;
  }
  return key?.kind === "string" && key.parts.length === 3 ? key.child("string_content") : undefined;
}

/** The page's list items that start with a name in backticks. A project need not have the page. */
export function documented() {
  if (!project.files(PAGE).length) return undefined;
  const page = project.open(PAGE);
  return [...page.text.matchAll(/^[-*] `(\w+)`.*\n?(?: +\S.*\n?)*/gm)].map((item) => ({
    name: item[1],
    place: page.span(item.index, item.index + item[0].length),
  }));
}
