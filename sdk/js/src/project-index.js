/**
 * @file The project index: what names mean, how classes are related and what types expressions have, across files.
 *
 * A full name is dotted in Python, as in `acme.db.connect`. In JavaScript it is a module and its members, as in
 * `acme/db.connect`, and one of the project's own modules is its path from the root, as in `./src/db.connect`.
 *
 * The index follows a migration's changes. It knows the files that a survey would see, and answers nothing in one.
 */

import { instance, text } from "./checks.js";
import { Node } from "./node.js";
import { facts } from "./project.js";

/** @import { File } from "./file.js" */

/** The files that decide what a JavaScript import means. The index reads only those that the plugin may read. */
export const RESOLVER_FILES = "**/{package.json,tsconfig*.json,jsconfig*.json}";

/** A class of the project. */
export class Class {
  /** @param {{ path: string, value: string }} fact */
  constructor({ path, value }) {
    const lines = value.split("\n");
    const items = (/** @type {number} */ line) => lines[line]?.split("\t").filter(Boolean) ?? [];
    /** Its full name. */
    this.name = lines[0] ?? "";
    this.path = path;
    /** Full names, in order. One that cannot be followed is like `?.mixin`. */
    this.bases = items(1);
    /** What its body binds, and what any file binds on it from outside, as `C.prototype.f = f` does. */
    this.members = items(2);
    /** What its methods assign to `this` or `self`. */
    this.attributes = items(3);
    /** Those of its members that are bound only from outside its body. */
    this.added = items(4);
  }

  /**
   * Whether it has a member or an attribute of this name that it does not just inherit.
   * @param {string} name
   */
  defines(name) {
    return this.members.includes(name) || this.attributes.includes(name);
  }
}

/**
 * @param {string} question
 * @param {string} name
 */
function aboutName(question, name) {
  return facts(`host:${question} ${text(name, "a name")}`);
}

/**
 * @param {string} question
 * @param {Node} node
 */
function aboutNode(question, node) {
  const { id, file } = instance(node, Node, "what is asked about must be a Node");
  return facts(`host:${question} ${id}\t${file.path}`);
}

/**
 * The full name that a name, a chain of members or a part of an import reaches, through aliases and the project's
 * re-exports, if there is exactly one. A member of an instance has none: ask for the `typeOf` its receiver.
 * @param {Node} node
 */
export function origin(node) {
  const found = aboutNode("origin", node);
  return (found.length === 1 && found[0]?.value) || undefined;
}

/**
 * Every full name that it may reach, as after a fallback import.
 * @param {Node} node
 */
export function origins(node) {
  return aboutNode("origin", node).flatMap((fact) => fact.value || []);
}

/**
 * Where a full name leads through the project's re-exports. One that leads nowhere else is given back.
 * @param {string} name
 */
export function resolve(name) {
  return aboutName("resolve", name)[0]?.value ?? name;
}

/**
 * Whether the project itself defines this module or name, and does not just pass it on.
 * @param {string} name
 */
export function isOwn(name) {
  return aboutName("own", name).length > 0;
}

/**
 * The project's module that an import of a specifier or a dotted name in this file would reach.
 * @param {File} file
 * @param {string} module
 */
export function locate(file, module) {
  const [found] = aboutName("locate", `${text(module, "a module")}\t${file.path}`);
  return found && { name: found.value, path: found.path };
}

/**
 * The paths of the files that import a module, which is given by its full name or its path.
 * @param {string} module
 */
export function importers(module) {
  return aboutName("importers", module).map((fact) => fact.path);
}

/**
 * The project's class of this full name.
 * @param {string} name
 */
export function classNamed(name) {
  const [found] = aboutName("class", name);
  return found && new Class(found);
}

/**
 * The project's class that a definition makes, or that an expression reads.
 * @param {Node} node
 */
export function classOf(node) {
  const [found] = aboutNode("class-of", node);
  return found && new Class(found);
}

/**
 * What a class inherits from, nearest first: the project's classes, and then the foreign ones.
 * @param {string} name
 */
export function ancestors(name) {
  return aboutName("ancestors", name).map((fact) => fact.value);
}

/**
 * Whether a class is `base` or inherits from it.
 * @param {string} name
 * @param {string} base
 */
export function isSubclass(name, base) {
  return name === base || ancestors(name).includes(base);
}

/**
 * All the project's classes that inherit from this one, which may be foreign. The nearest come first.
 * @param {string} name
 */
export function subclasses(name) {
  return aboutName("subclasses", name).map((fact) => new Class(fact));
}

/**
 * The subclasses that define a member for themselves.
 * @param {string} name
 * @param {string} member
 */
export function overrides(name, member) {
  return subclasses(name).filter((subclass) => subclass.defines(member));
}

/**
 * The project's classes that define a member or an attribute of this name.
 * @param {string} member
 */
export function definers(member) {
  return aboutName("definers", member).map((fact) => new Class(fact));
}

/**
 * The paths of the files that throw or raise this very class.
 * @param {string} name
 */
export function raisers(name) {
  return aboutName("raisers", name).map((fact) => fact.path);
}

/**
 * The full name of the class of which an expression is known to be an instance, or of a subclass.
 * @param {Node} node
 */
export function typeOf(node) {
  return aboutNode("type", node)[0]?.value;
}
