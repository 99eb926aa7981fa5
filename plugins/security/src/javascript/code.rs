//! Finds the ways in which JavaScript runs a string as code.

use recoat_sdk::javascript::Call;
use recoat_sdk::prelude::*;

use super::reach::{Reach, reaches, value_of};

const EVALUATORS: [&str; 9] = [
    "globalThis.eval",
    "globalThis.Function",
    "globalThis.setInterval",
    "globalThis.setTimeout",
    "vm.Script",
    "vm.compileFunction",
    "vm.runInContext",
    "vm.runInNewContext",
    "vm.runInThisContext",
];

pub fn evaluations(root: Node) -> Vec<Finding> {
    reaches(root, &EVALUATORS).iter().filter_map(report).collect()
}

fn report(reach: &Reach) -> Option<Finding> {
    let name = reach.short_name();
    let (counts, advice) = match name {
        "setInterval" | "setTimeout" => {
            (reach.first_argument().is_some_and(|it| is_string(it, 8)), "pass a function instead")
        }
        // These are also classes, which code names to test a value's type.
        "Function" | "vm.Script" => {
            let is_constructed = Call::of_argument(reach.place)
                .is_some_and(|(call, index)| index == 0 && call.callee.means("globalThis.Reflect.construct"));
            (reach.arguments.is_some() || is_constructed, "write the function out, or look one up in a `Map`")
        }
        "eval" => (true, "read data with `JSON.parse`, or look a name up in a `Map`"),
        _ => (true, "`vm` is no sandbox, so run code that you do not trust in an isolated process"),
    };
    let message = format!("`{name}` runs any code that its string holds");
    counts.then(|| Finding::new(reach.place, message).advice(advice))
}

fn is_string(node: Node, fuel: u32) -> bool {
    let node = value_of(node);
    let is_sum = node.field("operator").is_some_and(|it| it.is("+"));
    matches!(node.kind(), "string" | "template_string")
        || (is_sum && fuel > 0 && node.parts().any(|side| is_string(side, fuel - 1)))
}
