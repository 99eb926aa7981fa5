//! Finds the commands that Node.js runs through a shell.

use recoat_sdk::javascript::{inner, string_value};
use recoat_sdk::prelude::*;

use super::reach::{Reach, reaches, value_of};

const ALWAYS: [&str; 2] = ["child_process.exec", "child_process.execSync"];

const ON_REQUEST: [&str; 4] = [
    "child_process.execFile",
    "child_process.execFileSync",
    "child_process.spawn",
    "child_process.spawnSync",
];

pub fn shells(root: Node) -> Vec<Finding> {
    if !root.is("program") {
        return Vec::new();
    }
    let uses_shell = |reach: &&Reach| {
        let mut options = reach.arguments.iter().flatten();
        ALWAYS.contains(&reach.name) || options.any(|it| asks_for_shell(*it, 3) == Some(true))
    };
    reaches(root, &[&ALWAYS[..], &ON_REQUEST].concat()).iter().filter(uses_shell).map(report).collect()
}

/// `None` if the options do not say. The last mention wins.
fn asks_for_shell(options: Node, fuel: u32) -> Option<bool> {
    let says = |item: Node| match item.kind() {
        "spread_element" => asks_for_shell(item.parts().next()?, fuel.checked_sub(1)?),
        _ if item.field("key").unwrap_or(item).text().trim_matches(['"', '\'']) != "shell" => None,
        _ => {
            let value = value_of(item.field("value").unwrap_or(item)).text();
            Some(!matches!(value, "false" | "null" | "undefined" | "0" | "''" | "\"\""))
        }
    };
    value_of(options).of_kind("object")?.parts().filter_map(says).last()
}

fn report(reach: &Reach) -> Finding {
    let finding = Finding::new(reach.place, format!("`{}` runs its command through a shell", reach.name))
        .advice("pass an array of arguments to `execFile` or `spawn`, without the `shell` option");
    let is_string = |node: Node| string_value(node).is_some();
    // With `shell`, the arguments join the command unquoted.
    let list = reach.arguments.iter().flatten().nth(1).filter(|_| !ALWAYS.contains(&reach.name));
    let has_fixed_list = list.is_none_or(|list| {
        value_of(*list).is("object") || (inner(*list).is("array") && inner(*list).parts().all(is_string))
    });
    let is_constant = reach.first_argument().is_some_and(is_string) && has_fixed_list;
    if is_constant { finding.severity(Severity::Info) } else { finding }
}
