/**
 * @file The packages that the project has, before and after a migration, and what they offer. A name is looked up
 * as the file under check would get it. No grant is needed.
 */

import { text } from "./checks.js";
import { facts } from "./project.js";

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} kind `positional`, `keyword` or `either`, or else `rest` for `...args` and `keywords` for
 *   Python's `**kwargs`.
 * @property {boolean} isRequired
 */

/**
 * What an installed package has under a full name.
 * @typedef {object} Offer
 * @property {string} kind `module`, `class`, `function`, `variable`, `type` for an interface, or `unknown` if it
 *   is compiled.
 * @property {string} defined The full name under which it is defined, which differs for what is re-exported or
 *   inherited.
 * @property {Parameter[] | undefined} parameters What a call takes, unless that is unknown or differs between
 *   overloads.
 * @property {string[]} bases
 * @property {string | undefined} returns The full name of the class that a function returns, or that a variable
 *   holds.
 * @property {string | undefined} deprecation What the package says of its being deprecated, which may be empty.
 * @property {string[]} members The names that a module or a class itself defines.
 */

/**
 * Each fact's value is the name of a field, a space and its text. The result gives one field's texts.
 * @param {string} question
 * @param {string} name
 * @returns {(field: string) => string[]}
 */
function ask(question, name) {
  const lines = facts(`host:${question} ${text(name, "a name")}`).map((fact) => fact.value);
  return (field) =>
    lines.filter((line) => line.startsWith(`${field} `)).map((line) => line.slice(field.length + 1));
}

/**
 * @param {(field: string) => string[]} all
 * @returns {Offer | undefined}
 */
function readOffer(all) {
  const [kind] = all("kind");
  const [defined] = all("defined");
  if (kind === undefined || defined === undefined) return undefined;
  const parameters = all("parameter").map((line) => {
    const [passing = "", need, name = ""] = line.split(" ");
    return { name, kind: passing, isRequired: need === "required" };
  });
  return {
    kind,
    defined,
    parameters: all("parameters").length ? parameters : undefined,
    bases: all("base"),
    returns: all("returns")[0],
    deprecation: all("deprecation")[0],
    members: all("member"),
  };
}

/**
 * A package's version in the environment that the project comes from, and in the one that it moves to.
 * @param {string} name The name under which it is installed. `python` is the interpreter.
 * @returns {{ before: string | undefined, after: string | undefined }}
 */
export function versions(name) {
  const all = ask("versions", name);
  return { before: all("before")[0], after: all("after")[0] };
}

/**
 * What the environment that the project moves to has under a full name, such as `acme.Client.list`. No result
 * does not mean that the name is gone: `lacks` tells that.
 * @param {string} name
 */
export function offer(name) {
  return readOffer(ask("offer", name));
}

/**
 * Like `offer`, for the environment that the project comes from.
 * @param {string} name
 */
export function offerBefore(name) {
  return readOffer(ask("offer-before", name));
}

/**
 * Whether the package is installed and surely has no such name. It is false where the host cannot tell, as for a
 * package with no declarations.
 * @param {string} name
 */
export function lacks(name) {
  return ask("offer", name)("lacking").length > 0;
}

/**
 * Like `lacks`, for the environment that the project comes from.
 * @param {string} name
 */
export function lackedBefore(name) {
  return ask("offer-before", name)("lacking").length > 0;
}
