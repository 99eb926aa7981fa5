/** @file A stretch of a file, and the step from JavaScript's UTF-16 indices to the host's UTF-8 offsets. */

/** @import { File } from "./file.js" */

/** A half-open range of UTF-8 byte offsets. `file.span` and `node.span` make one from string indices. */
export class Span {
  /**
   * @param {File} file
   * @param {number} start
   * @param {number} end
   */
  constructor(file, start, end) {
    // The bindings would quietly wrap any other number.
    if (start !== start >>> 0 || end !== end >>> 0) {
      throw new RangeError(`${start}..${end} is not a range of byte offsets`);
    }
    this.file = file;
    this.start = start;
    this.end = end;
  }

  get text() {
    return this.file.slice(this.start, this.end);
  }

  toString() {
    return this.text;
  }

  /**
   * The place of `text.slice(start, end)`.
   * @param {number} [start]
   * @param {number} [end]
   * @returns {Span}
   */
  span(start = 0, end = undefined) {
    const text = this.text;
    const first = this.start + byteLength(text.slice(0, start));
    return new Span(this.file, first, first + byteLength(text.slice(start, end)));
  }
}

/** @param {string} text */
function byteLength(text) {
  if (/[\ud800-\udbff]/.test(text.slice(-1))) {
    throw new RangeError("a span cannot start or end between the two halves of a character");
  }
  return new TextEncoder().encode(text).length;
}
