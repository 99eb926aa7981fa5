import { Finding, Fix, project, rule } from "recoat-sdk";

import { TRIGGERS, documented, variable } from "../variables.js";
import docs from "./unused.md";

/**
 * One fact for each variable that the file reads.
 * @param {import("recoat-sdk").File} file
 * @returns {Iterable<[string, string]>}
 */
export function* survey(file) {
  if (!TRIGGERS.some((trigger) => file.text.includes(trigger))) return;
  for (const name of file.root.subtree().map(variable)) {
    if (name) yield ["reads", name.text];
  }
}

export default rule({
  id: "unused",
  docs,
  risk: "A library, or code that computes the name, may still read the variable.",
  severity: "info",
  survey: true,

  *finish() {
    const read = new Set(project.facts("reads").map((fact) => fact.value));
    for (const { name, place } of documented() ?? []) {
      if (read.has(name)) continue;
      yield new Finding(place, `nothing reads \`${name}\``).fix(Fix.risky("Remove the entry").delete(place));
    }
  },
});
