/** @file A plugin's declarations, from which its manifest is derived while it is built. */

import { show } from "./checks.js";

/** @import { Severity } from "recoat:plugin/host@1.0.0" */
/** @import { File, Finding, Node } from "./index.js" */

/** @typedef {Finding | Iterable<Finding> | undefined | null | false | void} Found */

/**
 * @typedef {object} Rule
 * @property {string} id Lower case with hyphens. Users write it as `plugin/id`.
 * @property {string} [docs] Markdown. The first code block must have a finding, and a second must be what
 *   the fixes make of it.
 * @property {string} [risk] What can go wrong when its fixes are applied. Reports quote this.
 * @property {Severity} [severity]
 * @property {boolean} [default] Whether it runs without being selected by name.
 * @property {boolean} [onRequest] Though it is off by default, selecting its plugin turns it on.
 * @property {string[]} [languages] It runs only on files in these of the plugin's languages.
 * @property {string[]} [files] It runs only on paths that match one of these globs, and no other file is
 *   read for it.
 * @property {string[]} [kinds] The kinds of node that `check` is called with.
 * @property {string[]} [triggers] It runs only on files that hold one of these strings or of its `words`.
 * @property {string[]} [words] Triggers that count only as whole words.
 * @property {boolean} [local] A node with a finding touches one of its triggers, and it needs no function
 *   that holds none.
 * @property {boolean} [brokenFiles] It runs only on files that have a syntax error.
 * @property {string[]} [dialects]
 * @property {string[]} [tags]
 * @property {string[]} [knownAs] Its codes in ruff, flake8 and Bandit, such as `E722`. Their comments then
 *   suppress it.
 * @property {boolean} [once] It never sees its own output as input again.
 * @property {boolean} [onFailure] Its findings are only guesses for `migrate` to try where a test fails.
 * @property {boolean} [upgrade] It moves code off a library or up a major version, so `migrate` runs it only
 *   when it is selected.
 * @property {boolean} [survey] It reads facts, so the plugin's survey must run first.
 * @property {(node: Node) => Found} [check]
 * @property {() => Found} [finish] Returns findings about the project as a whole.
 */

/**
 * @typedef {object} Plugin Its version and description are those in package.json.
 * @property {string} name
 * @property {Rule[]} rules
 * @property {string[]} languages
 * @property {string} [guide] A migration guide in Markdown, for `recoat docs`.
 * @property {Record<string, string>} [libraries] The packages that it is about, each with the module that
 *   code imports. It is idle where none is used.
 * @property {Record<string, { default: unknown, description?: string }>} [options]
 * @property {string[]} [read] Globs of other files that it asks to read.
 * @property {string[]} [edit] Globs of other files that it asks to edit, create, move or delete.
 * @property {(file: File) => Iterable<[string, string]> | Record<string, string> | undefined | void} [survey]
 *   Returns facts about one file, as keys and values.
 */

const RULE_KEYS =
  "id docs risk severity default languages files kinds triggers words local dialects tags once onFailure " +
  "brokenFiles knownAs onRequest upgrade survey check finish";
const PLUGIN_KEYS = "name rules languages libraries guide options read edit survey";

/**
 * The host ignores keys that it does not know, so a misspelling would otherwise pass unseen.
 * @param {object} declared
 * @param {string} keys
 * @param {string} what
 */
function checkKeys(declared, keys, what) {
  const known = keys.split(" ");
  const unknown = Object.keys(declared).find((key) => !known.includes(key));
  if (unknown) throw new TypeError(`${what} has the unknown key \`${unknown}\`; use ${known.join(", ")}`);
}

/**
 * Declares a rule.
 * @param {Rule} declared
 */
export function rule(declared) {
  const what = `the rule \`${declared.id}\``;
  checkKeys(declared, RULE_KEYS, what);
  if (!declared.check && !declared.finish) throw new TypeError(`${what} needs \`check\` or \`finish\``);
  if (declared.check && !declared.kinds?.length) {
    throw new TypeError(`${what} needs \`kinds\`, or its check is never called`);
  }
  return declared;
}

/**
 * Declares the plugin, which is the default export of plugin.js.
 * @param {Plugin} declared
 */
export function plugin(declared) {
  checkKeys(declared, PLUGIN_KEYS, "the plugin");
  if (!Array.isArray(declared.rules) || !declared.rules.every((each) => each?.id)) {
    throw new TypeError(`\`rules\` must list what \`rule({...})\` returns, not ${show(declared.rules)}`);
  }
  const surveyed = declared.rules.find((each) => each.survey);
  if (surveyed && !declared.survey) {
    throw new TypeError(`the rule \`${surveyed.id}\` asks for a survey, and the plugin has no \`survey\``);
  }
  return declared;
}

/**
 * All of the manifest that package.json does not hold.
 * @param {Plugin} declared
 */
export function manifest({ name, languages, libraries, guide, read, edit, options, rules }) {
  const describe = (
    /** @type {Rule} */ { brokenFiles, knownAs, onFailure, onRequest, finish, docs = "", ...rest },
  ) => ({
    ...rest,
    docs: docs.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"),
    "broken-files": brokenFiles,
    "known-as": knownAs,
    "on-failure": onFailure,
    "on-request": onRequest,
    finish: Boolean(finish),
  });
  const capabilities = { read: read ?? [], edit: edit ?? [] };
  return { schema: 1, name, languages, libraries, guide, capabilities, options, rules: rules.map(describe) };
}
