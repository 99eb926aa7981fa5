import { Finding, rule } from "recoat-sdk";

import { PAGE, TRIGGERS, documented, variable } from "../variables.js";
import docs from "./undocumented.md";

export default rule({
  id: "undocumented",
  docs,
  kinds: ["module"],
  triggers: TRIGGERS,

  *check(root) {
    const known = documented()?.map(({ name }) => name);
    if (!known || root.file.isTest) return;
    for (const name of root.subtree().map(variable)) {
      if (name && !known.includes(name.text)) {
        yield new Finding(name, `\`${name}\` is not documented`).advice(`List it in ${PAGE}.`);
      }
    }
  },
});
