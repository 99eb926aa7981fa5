use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, operand};

use crate::builtins::{Removed, is_repeatable};

rule! {
    /// Finds `buffer`, which `memoryview` replaces.
    ///
    /// The name raises `NameError`. An offset and a size become a slice.
    ///
    /// ```python
    /// header = buffer(packet, start, 8)
    /// ```
    ///
    /// ```python
    /// header = memoryview(packet)[start:start + 8]
    /// ```
    ///
    /// If the tests need more than a view offers, they may choose a copy instead.
    id: "buffer",
    known_as: &["F821"],
    risk: "A `memoryview` takes no text, counts items rather than bytes, and cannot be added to or passed to `str`.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["buffer"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["buffer"])?;
    let view = old.rename("memoryview", Grade::Risky);
    let Some(call) = Call::of_callee(old.node) else { return Some(old.finding().fix(view)) };
    let copy = old.rename("bytes", Grade::Speculative).symptoms(&["memoryview", "<memory at"]);
    let fixes = [view, copy].into_iter().filter_map(|fix| sliced(fix, call));
    Some(old.finding().advice("slice a `memoryview`").fixes(fixes))
}

fn sliced(fix: Fix, call: Call) -> Option<Fix> {
    let (data, slice) = match call.arguments()[..] {
        _ if call.has_splat() => return None,
        [_] => return Some(fix),
        [data, offset] => (data, format!("{}:", offset.text())),
        [data, offset, size] if offset.text() == "0" => (data, format!(":{}", size.text())),
        [data, offset, size] if is_repeatable(offset) => {
            let (start, size) = (operand(offset, Precedence::Sum), operand(size, Precedence::Product));
            (data, format!("{start}:{start} + {size}"))
        }
        [data, offset, size] => (data, format!("{}:][:{}", offset.text(), size.text())),
        _ => return None,
    };
    (!call.list.has_comment())
        .then(|| fix.replace(Span::new(data.end(), call.node.end()), format!(")[{slice}]")))
}
