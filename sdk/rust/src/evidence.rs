//! What the project's tests saw. Only `migrate` runs them, so in an audit or a fixture there is nothing to tell.
//!
//! All of it is about the project before any fix. The host follows a node back through the edits around it.

use crate::Node;
use crate::project::{self, Fact};

/// A warning that the tests raised and did not catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The name of its class, such as `DeprecationWarning`.
    pub category: &'static str,
    pub message: &'static str,
}

fn ask(topic: &str, node: Node) -> &'static [Fact] {
    project::facts(&format!("host:{topic} {} {} {}", node.start(), node.end(), node.file().path()))
}

/// The full names of the classes that an expression's values had in the tests, sorted. They ran on the reference
/// interpreter, if there is one. It is `None` if no test evaluated the expression, or if it cannot take a probe.
///
/// The first answer is always `None`. The host then runs the tests with probes, and checks the file again. So ask
/// all that you may need at once, and only where the answer would change a finding.
///
/// In JavaScript a class has its bare name, such as `Map`, and other values are named as by `typeof`, or `null`.
pub fn seen_types(node: Node) -> Option<&'static [&'static str]> {
    let names: Vec<&str> = ask("types", node).iter().map(|fact| fact.value.as_str()).collect();
    (!names.is_empty()).then(|| &*names.leak())
}

/// The warnings that the tests raised on a node's lines.
pub fn warnings(node: Node) -> &'static [Warning] {
    let warning = |fact: &'static Fact| {
        let (category, message) = fact.value.split_once(' ')?;
        Some(Warning { category, message })
    };
    ask("warnings", node).iter().filter_map(warning).collect::<Vec<_>>().leak()
}
