use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Str};

rule! {
    /// Finds text files that are opened without a buffer, which Python 3 refuses.
    ///
    /// It raises `ValueError`. The nearest thing for text is to flush after each line.
    ///
    /// ```python
    /// log = open(path, "a", 0)
    /// ```
    ///
    /// ```python
    /// log = open(path, "a", 1)
    /// ```
    id: "unbuffered-text",
    risk: "A line that has no end yet stays in the buffer.",
    severity: Severity::Error,
    kinds: &["call"],
    words: &["open", "fdopen"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let size = call.argument(2, "buffering").filter(|it| matches!(it.text(), "0" | "False"))?;
    let is_text = call
        .argument(1, "mode")
        .is_none_or(|mode| Str::cast(mode).is_some_and(|it| !it.body().contains('b')));
    let opens = ["builtins.open", "io.open", "os.fdopen"].iter().any(|name| call.callee.means(name));
    (is_text && opens && !python::is_guarded(node)).then(|| {
        let fix = Fix::risky("Buffer by line").required().replace(size, "1");
        Finding::new(size, "a text file cannot be unbuffered in Python 3").fix(fix)
    })
}
