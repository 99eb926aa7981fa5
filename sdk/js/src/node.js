/** @file A node of a file's syntax tree: a view of five words of the flat array. */

import { meaning } from "./javascript.js";
import { Span } from "./span.js";

/** @import { File } from "./file.js" */

export const WORDS = 5;
export const KIND_MASK = 0xffff;
const BLOCKS = ["block", "module", "program", "statement_block"];
const WRAPPERS = ["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"];

/** Kinds and fields are those of the language's tree-sitter grammar. What is absent is `undefined`. */
export class Node extends Span {
  #tree;

  /**
   * @param {File} file
   * @param {number} id
   */
  constructor(file, id) {
    const tree = file.tree;
    super(file, tree.nodes[id * WORDS + 1], tree.nodes[id * WORDS + 2]);
    this.#tree = tree;
    /** Its index in the file's tree, which is in document order. */
    this.id = id;
  }

  /** @param {number} index */
  #word(index) {
    return this.#tree.nodes[this.id * WORDS + index];
  }

  /** For a keyword or punctuation, its text. */
  get kind() {
    return this.#tree.kinds[this.#word(0) & KIND_MASK].name;
  }

  /** False for keywords and punctuation. */
  get isNamed() {
    return this.#tree.kinds[this.#word(0) & KIND_MASK].named;
  }

  /** The field that this node fills in its parent, or an empty string. */
  get fieldName() {
    return this.#tree.fields[(this.#word(0) >>> 16) & 0x7fff];
  }

  /** @returns {Node | undefined} */
  get parent() {
    return this.id ? this.file.node(this.#word(3)) : undefined;
  }

  /** Innermost first. */
  ancestors() {
    const ancestors = [];
    for (let node = this.parent; node; node = node.parent) ancestors.push(node);
    return ancestors;
  }

  /**
   * The nearest ancestor of a kind.
   * @param {string} kind
   */
  enclosing(kind) {
    return this.ancestors().find((node) => node.kind === kind);
  }

  /** All children, with keywords, punctuation and comments. */
  get children() {
    const children = [];
    for (let id = this.id + 1, end = this.#word(4); id < end; id = this.#tree.nodes[id * WORDS + 4]) {
      children.push(this.file.node(id));
    }
    return children;
  }

  /** The children that are neither keywords, punctuation nor comments. */
  get parts() {
    return this.children.filter((it) => it.isNamed && !["comment", "line_continuation"].includes(it.kind));
  }

  /**
   * The first child of a kind, such as `":"` or `"block"`.
   * @param {string} kind
   */
  child(kind) {
    return this.children.find((child) => child.kind === kind);
  }

  /** @param {string} name */
  field(name) {
    return this.children.find((child) => child.fieldName === name);
  }

  /**
   * Every child in a field that repeats.
   * @param {string} name
   */
  fields(name) {
    return this.children.filter((child) => child.fieldName === name);
  }

  /**
   * The parent, if it is of that kind and this node fills that field of it.
   * @param {string} kind
   * @param {string} field
   */
  fills(kind, field) {
    return this.fieldName === field && this.parent?.kind === kind ? this.parent : undefined;
  }

  get nextPart() {
    return this.parent?.parts.find((part) => part.id > this.id);
  }

  get previousPart() {
    return this.parent?.parts.findLast((part) => part.id < this.id);
  }

  /** This node and everything in it, in document order. */
  subtree() {
    return Array.from({ length: this.#word(4) - this.id }, (_, index) => this.file.node(this.id + index));
  }

  /**
   * Whether `other` is this node or inside it.
   * @param {Node} other
   */
  holds(other) {
    return this.file === other.file && this.id <= other.id && other.id < this.#word(4);
  }

  get hasComment() {
    return this.subtree().some((node) => node.kind === "comment");
  }

  /** Whether the parser had to skip or make up anything in it. */
  get hasError() {
    return this.subtree().some((node) => node.kind === "ERROR" || node.#word(0) >>> 31 === 1);
  }

  /** The blank space before it, if it is the first thing on its line. */
  get indent() {
    const before = this.file.slice(this.file.lineAt(this.start).start, this.start);
    return before.trim() ? undefined : before.slice(before.lastIndexOf("\f") + 1);
  }

  /** The variable that this identifier reads or defines. */
  get binding() {
    return this.file.binding(this.file.handle.resolve(this.id));
  }

  /**
   * The file's own variable that `name` would mean here.
   * @param {string} name
   */
  lookup(name) {
    return this.file.binding(this.file.handle.lookup(name, this.id));
  }

  /**
   * Whether nothing in the file gives `name` a meaning here.
   * @param {string} name
   */
  isFree(name) {
    return this.file.handle.lookup(name, this.id) === undefined;
  }

  /**
   * The expression inside any redundant parentheses and TypeScript assertions.
   * @returns {Node}
   */
  get unwrapped() {
    return (WRAPPERS.includes(this.kind) && this.parts[0]?.unwrapped) || this;
  }

  /**
   * Every full name that this identifier or chain of attributes may stand for, such as `os.path.join`
   * or `builtins.eval`. There are several after a fallback import or a `*` import. In JavaScript there
   * is one at most, such as `fs.promises.open` or `globalThis.eval`.
   * @returns {string[]}
   */
  get meanings() {
    if (this.file.root.kind === "program") return [meaning(this) ?? []].flat();
    const node = this.unwrapped;
    if (node.kind === "identifier") return node.binding?.meanings ?? [];
    const owner = node.kind === "attribute" ? node.field("object") : undefined;
    return owner?.meanings.map((meaning) => `${meaning}.${node.field("attribute")}`) ?? [];
  }

  /** The full name that this stands for, if there is exactly one. */
  get qualified() {
    const meanings = this.meanings;
    return meanings.length === 1 ? meanings[0] : undefined;
  }

  /**
   * Whether this may stand for one of these full names.
   * @param {...string} names
   */
  means(...names) {
    // Most attributes are ruled out by their text, and then the host need not resolve the file's names.
    const last = this.kind === "attribute" ? this.field("attribute") : undefined;
    if (last && !names.some((name) => name.endsWith(`.${last}`))) return false;
    return this.meanings.some((meaning) => names.includes(meaning));
  }

  /**
   * The statement that this node is or is part of.
   * @returns {Node | undefined}
   */
  get statement() {
    return [this, ...this.ancestors()].find(({ parent }) => BLOCKS.includes(parent?.kind ?? ""));
  }

  /** A call's arguments as written: positional, keyword and starred. */
  get arguments() {
    const within = this.field("arguments");
    if (!within) return [];
    return ["argument_list", "arguments"].includes(within.kind) ? within.parts : [within];
  }

  /**
   * The value of a call's keyword argument.
   * @param {string} name
   */
  keyword(name) {
    const keywords = this.arguments.filter((node) => node.kind === "keyword_argument");
    return keywords.find((node) => node.field("name")?.text === name)?.field("value");
  }
}
