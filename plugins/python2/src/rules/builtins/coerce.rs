use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use crate::builtins::Removed;

rule! {
    /// Finds `coerce`, which converted two numbers to a common type.
    ///
    /// The name raises `NameError`. Arithmetic mixes the types by itself, so the plain pair will do.
    ///
    /// ```python
    /// low, high = coerce(low, high)
    /// ```
    ///
    /// ```python
    /// low, high = (low, high)
    /// ```
    id: "coerce",
    known_as: &["F821"],
    risk: "The two values keep their own types, and `__coerce__` is not called.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["coerce"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["coerce"])?;
    let call = Call::of_callee(old.node).filter(|call| call.exactly::<2>().is_some());
    let fix = call.map(|_| old.replace(Fix::risky("Use the pair as it is"), ""));
    Some(old.finding().advice("convert the values with `float` or `complex`").fixes(fix))
}
