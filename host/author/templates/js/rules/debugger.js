import { Finding, Fix, Import, builtin, rule } from "recoat-sdk";

import docs from "./debugger.md";

export default rule({
  id: "debugger",
  docs,
  risk: "`breakpoint` obeys PYTHONBREAKPOINT.",
  kinds: ["attribute"],
  triggers: ["set_trace"],

  check(node) {
    if (!node.means("pdb.set_trace")) return;
    const fix = Fix.safe("Use `breakpoint`").replace(node, builtin("breakpoint"));
    return new Finding(node, "`breakpoint` needs no import").fix(fix.dropImport(new Import("pdb")));
  },
});
