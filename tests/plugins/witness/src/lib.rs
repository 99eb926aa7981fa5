//! Rules whose findings repeat what the tests saw.

use recoat_sdk::prelude::*;

recoat_sdk::plugin! {
    name: "witness",
    rules: [types, everything, warnings, rename],
    languages: &["python", "javascript", "typescript"],
}

fn arguments(call: Node, function: &str) -> Option<Vec<Node>> {
    (call.field("function")?.text() == function).then_some(call.field("arguments")?.parts().collect())
}

fn names(node: Node) -> Option<String> {
    Some(evidence::seen_types(node)?.join("|"))
}

mod types {
    use super::*;

    rule! {
        /// Names the types of the arguments of `look`, and of a target of `/=`. It asks about an argument only
        /// once it knows those before it.
        id: "types",
        kinds: &["call", "call_expression", "augmented_assignment"],
    }

    fn check(node: Node) -> Option<Finding> {
        let asked = match node.field("operator") {
            Some(operator) => node.field("left").filter(|_| operator.is("/=")).map(|target| vec![target])?,
            None => arguments(node, "look")?,
        };
        let seen: Option<Vec<String>> = asked.into_iter().map(names).collect();
        Some(Finding::new(node, seen.map_or("unseen".into(), |seen| seen.join(", "))))
    }
}

mod everything {
    use super::*;

    rule! {
        /// Asks about every node of a file, and lists those that have an answer.
        id: "everything",
        kinds: &["module", "program"],
    }

    fn check(root: Node) -> Option<Finding> {
        let answered = root.subtree().filter(|node| node.is_named() && evidence::seen_types(*node).is_some());
        Some(Finding::new(root, format!("{} answered", answered.count())))
    }
}

mod warnings {
    use super::*;

    rule! {
        /// Repeats the warnings of each `return`.
        id: "warnings",
        kinds: &["return_statement"],
    }

    fn check(node: Node) -> Vec<Finding> {
        let finding = |warning: &evidence::Warning| {
            Finding::new(node, format!("{}: {}", warning.category, warning.message))
        };
        evidence::warnings(node).iter().map(finding).collect()
    }
}

mod rename {
    use super::*;

    rule! {
        /// Renames `before` for certain, wraps `bare`, and guesses at successors of `old`.
        id: "rename",
        kinds: &["identifier", "property_identifier"],
    }

    fn check(node: Node) -> Option<Finding> {
        let finding = Finding::new(node, "this has another name");
        let guess = |name: &str| Fix::speculative(format!("Use `{name}`")).replace(node, name);
        let is_argument = |function| node.parent()?.parent().and_then(|call| arguments(call, function));
        match node.text() {
            "before" => Some(finding.fix(Fix::safe("Rename it").replace(node, "afterwards").required())),
            "bare" if is_argument("look").is_some() => {
                Some(finding.fix(Fix::safe("Wrap it").wrap(node, "str(", ")").required()))
            }
            "old" => Some(finding.fix(guess("older")).fix(guess("broken")).fix(guess("fresh"))),
            _ => None,
        }
    }
}
