use recoat_sdk::prelude::*;

use crate::builtins::Removed;

rule! {
    /// Finds `xrange`, which Python 3 calls `range`.
    ///
    /// The old name raises `NameError`. Python 3's `range` is as lazy as `xrange` was.
    ///
    /// ```python
    /// for index in xrange(0, 100, 5):
    ///     print(index)
    /// ```
    ///
    /// ```python
    /// for index in range(0, 100, 5):
    ///     print(index)
    /// ```
    ///
    /// A use behind a version check or a fallback is left alone, as is an `xrange` of the project's own.
    id: "xrange",
    known_as: &["F821"],
    risk: "The `repr` of the result changes.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["xrange"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["xrange"])?;
    Some(old.finding().fix(old.rename("range", Grade::Safe)))
}
