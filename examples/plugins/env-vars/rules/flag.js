import { Finding, Fix, Import, builtin, project, rule } from "recoat-sdk";

import { TRIGGERS, variable } from "../variables.js";
import docs from "./flag.md";

export default rule({
  id: "flag",
  docs,
  risk: "A value such as `0` or `no` now turns the flag off.",
  kinds: ["call"],
  triggers: TRIGGERS,

  check(node) {
    const callee = node.field("function");
    const [value, another] = node.arguments;
    if (!callee?.means("builtins.bool") || !value || another) return;
    const name = variable(value);
    if (!name) return;
    const parser = /^(.+)\.(.+)$/.exec(project.option("parser"));
    const fix = Fix.risky("Parse the text");
    if (parser) fix.replace(callee, new Import(parser[1], parser[2]));
    else fix.replace(callee, "(", builtin("str")).insertAfter(node, '.lower() in ("1", "true", "yes"))');
    return new Finding(node, `\`${name}=0\` counts as true`).fix(fix);
  },
});
