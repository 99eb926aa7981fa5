/** @file What a JavaScript expression names, through imports, `require` and constants. */

/** @import { Node } from "./node.js" */

const MEMBERS = ["member_expression", "nested_identifier", "nested_type_identifier"];
const GLOBAL_OBJECTS = ["global", "globalThis", "self", "window"];

/**
 * A module and its default export have the module's name, and a global is under `globalThis`.
 * @param {Node} node
 */
export function meaning(node) {
  /** @type {string[]} */
  const members = [];
  /** @type {Node | string | undefined} */
  let found = node;
  // Constants may be defined by each other.
  for (let fuel = 32; fuel && typeof found === "object"; fuel--) found = step(found.unwrapped, members);
  if (members[0] === "default") members.shift();
  return typeof found === "string" ? [found, ...members].join(".") : undefined;
}

/**
 * The name at the root, or the expression to look at next. It prepends any member that it passes.
 * @param {Node} head
 * @param {string[]} members
 * @returns {Node | string | undefined}
 */
function step(head, members) {
  if (MEMBERS.includes(head.kind)) {
    members.unshift(`${head.parts.at(-1)}`);
    return head.parts[0];
  }
  if (head.kind === "subscript_expression") {
    const key = plainString(head.field("index"));
    members.unshift(key ?? "");
    return key ? head.field("object") : undefined;
  }
  if (head.kind === "call_expression") {
    const isRequire = head.field("function")?.text === "require";
    return isRequire ? plainString(head.arguments[0])?.replace(/^node:/, "") : undefined;
  }
  const binding = head.binding;
  if (binding?.kind === "builtin") {
    if (!GLOBAL_OBJECTS.includes(binding.name)) members.unshift(binding.name);
    return "globalThis";
  }
  if (binding?.kind === "imported") return binding.qualified;
  if (binding?.definitions.length !== 1) return undefined;
  return binding.value ?? destructured(binding.definitions[0].node, members);
}

/**
 * For the `b` of `const { a: b } = object`, the object, whose member is `a`.
 * @param {Node} name
 * @param {string[]} members
 */
function destructured(name, members) {
  const item = name.fills("pair_pattern", "value") ?? name;
  if (item.parent?.kind !== "object_pattern") return undefined;
  members.unshift((item.field("key") ?? item).text);
  return item.parent.fills("variable_declarator", "name")?.field("value");
}

/**
 * The value of a string with no escape or substitution.
 * @param {Node | undefined} node
 */
function plainString(node) {
  if (!node || !["string", "template_string"].includes(node.unwrapped.kind)) return undefined;
  const [first, second] = node.unwrapped.parts;
  return first?.kind === "string_fragment" && !second ? first.text : undefined;
}
