/** @file Building a fix out of edits, imports and file operations. */

import { instance, member, text } from "./checks.js";
import { Span } from "./span.js";

/** @import * as host from "recoat:plugin/host@1.0.0" */
/** @typedef {string | Span | Import | Code[]} Code New text. A `Node` is a `Span`. */

/**
 * `import module`, or `from module import name`. In new code it stands for whatever the file calls it:
 * the host reuses an import or adds one, under a name that is free.
 */
export class Import {
  /**
   * @param {string} module
   * @param {string} [name]
   * @param {Record<string, string>} [attributes]
   */
  constructor(module, name, attributes = {}) {
    /** @type {host.ImportRef} */
    this.raw = {
      module: text(module, "a module's name"),
      name: name === undefined ? undefined : text(name, "an import's name"),
      attributes: Object.entries(attributes).map(([key, value]) => attribute(key, value)),
    };
  }

  /** @returns {never} */
  toString() {
    throw new TypeError("an Import has no text until the host names it; use it in code`...`");
  }
}

/**
 * One of Python's builtins, spelled `builtins.name` where a variable hides it.
 * @param {string} name
 */
export function builtin(name) {
  return new Import("builtins", name);
}

/**
 * A template that keeps imports as placeholders: code`${new Import("ast")}.literal_eval(${node})`.
 * @param {TemplateStringsArray} texts
 * @param {...Code} parts
 * @returns {Code}
 */
export function code(texts, ...parts) {
  return texts.map((between, index) => (index ? [parts[index - 1], between] : between));
}

/**
 * @param {string} key
 * @param {string} value
 * @returns {[string, string]}
 */
function attribute(key, value) {
  return [text(key, "an attribute's key"), text(value, "an attribute's value")];
}

/**
 * @param {Code} part
 * @returns {host.Piece[]}
 */
function pieces(part) {
  if (Array.isArray(part)) return part.flatMap(pieces);
  if (part instanceof Import) return [{ tag: "imported", val: part.raw }];
  const val = part instanceof Span ? part.text : text(part, "code other than a Node, a Span or an Import");
  return val ? [{ tag: "text", val }] : [];
}

/**
 * Where the host finds a node or a span.
 * @param {Span} place
 */
export function locate(place) {
  const { file, start, end } = instance(place, Span, "a place must be a Node or a Span");
  return { path: file.address, span: { start, end } };
}

/**
 * Applied whole or not at all. Each method changes the fix and returns it.
 *
 * Keep edits small: fixes whose edits do not overlap are applied together, and an edit that copies a
 * node's text has to wait for the fixes inside that node.
 */
export class Fix {
  /**
   * @param {host.Grade} grade
   * @param {string} title
   */
  constructor(grade, title) {
    /** @type {host.Fix} */
    this.raw = {
      title: text(title, "a fix's title"),
      grade: member(grade, ["safe", "risky", "speculative"], "a grade"),
      required: false,
      files: [],
      operations: [],
      attributes: [],
    };
  }

  /**
   * The same behaviour, by reasoning the rule can do.
   * @param {string} title
   */
  static safe(title) {
    return new Fix("safe", title);
  }

  /**
   * Right unless something the rule cannot see is unusual.
   * @param {string} title
   */
  static risky(title) {
    return new Fix("risky", title);
  }

  /**
   * A guess, or a deliberate change of behaviour.
   * @param {string} title
   */
  static speculative(title) {
    return new Fix("speculative", title);
  }

  /** Says that the old form cannot work on the target. */
  required(required = true) {
    this.raw.required = Boolean(required);
    return this;
  }

  /**
   * The plugin's fixes that share a group are kept or rejected together.
   * @param {string} group
   */
  group(group) {
    this.raw.group = text(group, "a group");
    return this;
  }

  /**
   * Strings of which a failure that this fix cures would hold one. The search tries such fixes first.
   * @param {...string} symptoms
   */
  symptoms(...symptoms) {
    return this.attribute("symptoms", symptoms.join("\n"));
  }

  /**
   * Names the fixes that often pay only together, so that the search also tries them as one.
   * @param {string} family
   */
  family(family) {
    return this.attribute("family", family);
  }

  /**
   * Says how much likelier this guess is than a usual one, from 0.01 to 10.
   * @param {number} factor
   */
  likelihood(factor) {
    return this.attribute("likelihood", String(factor));
  }

  /** Has the search try this guess only for a failure that its own statement raised. */
  whereRaised() {
    return this.attribute("where-raised", "");
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  attribute(key, value) {
    this.raw.attributes.push(attribute(key, value));
    return this;
  }

  /**
   * @param {Span} place
   * @param {...Code} parts
   */
  replace(place, ...parts) {
    const { path, span } = locate(place);
    this.#edits(path).edits.push({ span, replacement: pieces(parts) });
    return this;
  }

  /** @param {Span} place */
  delete(place) {
    return this.replace(place);
  }

  /**
   * @param {Span} place
   * @param {...Code} parts
   */
  insertBefore(place, ...parts) {
    const { start } = locate(place).span;
    return this.replace(new Span(place.file, start, start), parts);
  }

  /**
   * @param {Span} place
   * @param {...Code} parts
   */
  insertAfter(place, ...parts) {
    const { end } = locate(place).span;
    return this.replace(new Span(place.file, end, end), parts);
  }

  /**
   * @param {Span} place
   * @param {Code} before
   * @param {Code} after
   */
  wrap(place, before, after) {
    return this.insertBefore(place, before).insertAfter(place, after);
  }

  /**
   * Adds an import to the finding's file, though no edit names it.
   * @param {Import} added
   */
  addImport(added) {
    this.#edits().addImports.push(instance(added, Import, "an import must be an Import").raw);
    return this;
  }

  /**
   * Removes an import from the finding's file, if the kept edits leave it unused.
   * @param {Import} dropped
   */
  dropImport(dropped) {
    this.#edits().dropImports.push(instance(dropped, Import, "an import must be an Import").raw);
    return this;
  }

  /**
   * @param {string} path
   * @param {string} content
   */
  createFile(path, content) {
    this.raw.operations.push({ tag: "create", val: [text(path, "a path"), text(content, "a file's text")] });
    return this;
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  moveFile(from, to) {
    this.raw.operations.push({ tag: "move", val: [text(from, "a path"), text(to, "a path")] });
    return this;
  }

  /** @param {string} path */
  deleteFile(path) {
    this.raw.operations.push({ tag: "delete", val: text(path, "a path") });
    return this;
  }

  /** @param {string} [path] */
  #edits(path) {
    let edits = this.raw.files.find((file) => file.path === path);
    if (!edits) this.raw.files.push((edits = { path, edits: [], addImports: [], dropImports: [] }));
    return edits;
  }
}
