use recoat_sdk::prelude::*;

use crate::builtins::Removed;

rule! {
    /// Finds `raw_input`, which Python 3 calls `input`.
    ///
    /// The old name raises `NameError`.
    ///
    /// ```python
    /// name = raw_input("Name: ")
    /// ```
    ///
    /// ```python
    /// name = input("Name: ")
    /// ```
    id: "raw-input",
    known_as: &["F821"],
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["raw_input"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["raw_input"])?;
    Some(old.finding().fix(old.rename("input", Grade::Safe)))
}
