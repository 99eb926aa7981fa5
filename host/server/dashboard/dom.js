/** @file Builds elements. A string only ever becomes a text node, so nothing from a project can be markup. */

/** @typedef {Node | string | number | false | null | undefined} Child */

/** Control characters, and those that reorder text, could make a change look like another. */
const HIDDEN = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  const shown = (/** @type {string} */ c) => `\\u{${c.charCodeAt(0).toString(16)}}`;
  return children
    .flat()
    .flatMap((it) => (it || it === 0 ? [it instanceof Node ? it : `${it}`.replace(HIDDEN, shown)] : []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] A string is the class.
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = "", ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? properties && { className: properties } : properties);
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/** @type {Record<string, string>} */
const TONES = {
  ...{ done: "good", kept: "good", ready: "good", waiting: "warn", warning: "warn", withdrawn: "warn" },
  ...{ failed: "bad", rejected: "bad", refused: "bad", error: "bad", interrupted: "bad" },
  ...{ green: "good", untested: "warn", stopped: "warn", failing: "bad", unresolved: "bad" },
};

/** @param {string} word */
export const pill = (word) => h("span", `pill ${TONES[word] ?? "dim"}`, word);

/** @param {string} text */
export const empty = (text) => h("div", "card empty", text);

/** @param {unknown} error */
export const failure = (error) =>
  h("div", { className: "card failure", role: "alert" }, error instanceof Error ? error.message : `${error}`);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Rules put code between backticks.
 * @param {string} text
 */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", "", part) : part));

/**
 * @param {string[]} heads
 * @param {(Child | Child[])[][]} rows
 */
export function table(heads, rows) {
  const row = (/** @type {(Child | Child[])[]} */ cells) =>
    h(
      "tr",
      { tabIndex: -1 },
      cells.map((it) => h("td", "", it)),
    );
  return h(
    "table",
    "",
    h(
      "thead",
      "",
      h(
        "tr",
        "",
        heads.map((it) => h("th", "", it)),
      ),
    ),
    h("tbody", "", rows.map(row)),
  );
}

/**
 * @param {string} label
 * @param {string[][]} options Each is a value and its text.
 * @param {string | null} [chosen]
 */
export function select(label, options, chosen) {
  const all = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text ?? value));
  return h("select", { ariaLabel: label }, all);
}

/**
 * A button that is off while it works, and shows what went wrong in `errors`.
 * @param {string} text
 * @param {Element} errors
 * @param {() => Promise<unknown>} work
 */
export function action(text, errors, work, className = "") {
  const button = h("button", { className }, text);
  button.onclick = (event) => {
    event.preventDefault();
    button.disabled = true;
    fill(errors);
    work()
      .catch((error) => fill(errors, failure(error)))
      .finally(() => (button.disabled = false));
  };
  return button;
}
