/** @file A source file. Its text, tree and names cross from the host on first use. */

import { Binding } from "./binding.js";
import { Node } from "./node.js";
import { Span } from "./span.js";

/** @import * as host from "recoat:plugin/host@1.0.0" */

const LINE_FEED = 10;
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export class File {
  #underCheck;
  /** @type {host.FileInfo | undefined} */
  #knownInfo;
  /** @type {string | undefined} */
  #text;
  /** @type {Uint8Array | undefined} */
  #knownBytes;
  /** @type {host.Tree | undefined} */
  #tree;
  /** @type {Map<number, Node>} */
  #nodes = new Map();
  /** @type {Map<number, Binding>} */
  #bindings = new Map();

  /**
   * @param {host.File} handle
   * @param {boolean} underCheck
   */
  constructor(handle, underCheck) {
    this.handle = handle;
    this.#underCheck = underCheck;
  }

  get #info() {
    return (this.#knownInfo ??= this.handle.info());
  }

  get #bytes() {
    return (this.#knownBytes ??= new TextEncoder().encode(this.text));
  }

  /** How a finding or an edit names this file. */
  get address() {
    return this.#underCheck ? undefined : this.path;
  }

  get path() {
    return this.#info.path;
  }

  get language() {
    return this.#info.language;
  }

  get dialect() {
    return this.#info.dialect;
  }

  /** The name by which other files import this one. */
  get module() {
    return this.#info.module;
  }

  get isTest() {
    return this.#info.isTest;
  }

  get attributes() {
    return new Map(this.#info.attributes);
  }

  /** Every line break in it is a line feed. Reading it costs no parse. */
  get text() {
    return (this.#text ??= this.handle.text());
  }

  /** The flat array that nodes are views of. */
  get tree() {
    return (this.#tree ??= this.handle.tree());
  }

  get root() {
    return this.node(0);
  }

  /**
   * Each node is made once, so that `===` compares them.
   * @param {number} id
   * @returns {Node}
   */
  node(id) {
    let node = this.#nodes.get(id);
    if (!node) this.#nodes.set(id, (node = new Node(this, id)));
    return node;
  }

  /**
   * The text between two byte offsets.
   * @param {number} start
   * @param {number} end
   */
  slice(start, end) {
    const isAscii = this.#bytes.length === this.text.length;
    return isAscii ? this.text.slice(start, end) : decoder.decode(this.#bytes.subarray(start, end));
  }

  /**
   * The place of `text.slice(start, end)`.
   * @param {number} [start]
   * @param {number} [end]
   */
  span(start, end) {
    return new Span(this, 0, this.#bytes.length).span(start, end);
  }

  /**
   * The line that holds a byte offset, without its line break.
   * @param {number} offset
   */
  lineAt(offset) {
    const start = this.#bytes.subarray(0, offset).lastIndexOf(LINE_FEED) + 1;
    const end = this.#bytes.indexOf(LINE_FEED, offset);
    return new Span(this, start, end < 0 ? this.#bytes.length : end);
  }

  /** For a `local` rule that must see the whole tree after all. The call may start again. */
  requireWhole() {
    this.handle.requireWhole();
  }

  /** Where the file has syntax that no dialect accepts, and what is wrong there. */
  syntaxErrors() {
    const errors = this.handle.syntaxErrors();
    return errors.map(({ span, message }) => ({ span: new Span(this, span.start, span.end), message }));
  }

  /**
   * The variable that the host knows by a number.
   * @param {number | undefined} number
   * @returns {Binding | undefined}
   */
  binding(number) {
    if (number === undefined) return undefined;
    const raw = this.#bindings.has(number) ? undefined : this.handle.binding(number);
    if (raw) this.#bindings.set(number, new Binding(raw, this));
    return this.#bindings.get(number);
  }
}
