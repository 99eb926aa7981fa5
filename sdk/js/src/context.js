/** @file What the host told the call that is running. */

/** @import { Context } from "recoat:plugin/host@1.0.0" */

/** @type {Context | undefined} */
let told;

/** @param {Context} given */
export function setContext(given) {
  told = given;
}

export function context() {
  if (!told) throw new Error("there is no project while the plugin is built; use `project` inside a rule");
  return told;
}
