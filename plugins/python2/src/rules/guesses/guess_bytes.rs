use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Str};

use super::boundaries::Boundary;
use super::flow::{Flows, to_bytes};
use super::strings::{READING, is_bytes};
use super::symptoms::{ITEM, MIXED, NO_DECODE, SILENT, WANTS_BYTES};

rule! {
    /// Guesses that literals are bytes, along with all those that their values meet.
    ///
    /// Strings that are joined, compared or searched in each other must have one type. The guess changes
    /// such a set at once, with its `chr` and `ord` calls.
    ///
    /// ```python2
    /// def frame(body):
    ///     head = "\x02" + chr(len(body))
    ///     return head + body + "\x03"
    /// ```
    ///
    /// ```python
    /// def frame(body):
    ///     head = b"\x02" + bytes([len(body)])
    ///     return head + body + b"\x03"
    /// ```
    id: "guess-bytes",
    risk: "Callers that no test stands for may still pass or expect text.",
    kinds: &["module"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(module: Node) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in Flows::new(module).sets() {
        let guess = |title| Fix::speculative(title).symptoms(&symptoms(&set));
        let is_unicode =
            |it: &Node| Str::cast(*it).is_some_and(|it| it.is_unicode() || !it.body().is_ascii());
        let probe = Fix::speculative("");
        let members: Vec<Node> =
            set.iter().copied().filter(|it| to_bytes(probe.clone(), *it).is_some()).collect();
        let convert = |fix: Fix, members: &[Node]| {
            members.iter().fold(fix, |fix, node| to_bytes(fix.clone(), *node).unwrap_or(fix))
        };
        let Some(first) = members.first().filter(|_| set.iter().any(|it| is_open(*it))) else { continue };
        let finding = |at: Node| Finding::new(at, "This may be bytes");
        let is_whole = !set.iter().any(is_unicode);
        if is_whole {
            findings.push(finding(*first).fix(convert(guess("Make these strings bytes"), &members)));
        }
        // A variable may hold bytes at first and text later, so each statement is also tried alone.
        let meets = |it: &Node| it.fills("assignment", "right").is_none();
        let met: Vec<Node> = members.iter().copied().filter(meets).collect();
        let statements = met.chunk_by(|a, b| a.statement() == b.statement());
        for part in statements.filter(|it| !is_whole || it.len() < members.len()) {
            let fix = convert(Fix::speculative("Make this bytes").symptoms(MIXED), part);
            findings.extend(part[0].parent().map(|at| finding(at).fix(fix)));
        }
    }
    findings
}

/// Whether a member of a set can bring in or pass on a value.
fn is_open(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "attribute" | "call")
}

fn symptoms(set: &[Node]) -> Vec<&'static str> {
    let is_source = |node: &Node| {
        Call::cast(*node).is_some()
            && (is_bytes(*node) || Method::cast(*node).is_some_and(|it| READING.contains(&it.name.text())))
    };
    let is_sink = |node: &Node| {
        is_open(*node)
            && (Boundary::taking(*node).is_some()
                || Method::of_receiver(*node).is_some_and(|it| it.name.text() == "decode"))
    };
    let is_binary = |node: &Node| {
        Str::cast(*node).is_some_and(|it| it.body().contains("\\x") || it.body().contains("\\0"))
    };
    let mut symptoms = MIXED.to_vec();
    if set.iter().any(is_source) {
        // A comparison that is quietly false can end in any exception.
        symptoms.extend([ITEM, SILENT, &["ValueError", "Timeout"]].concat());
    }
    if set.iter().any(|it| is_sink(it) || is_binary(it)) {
        symptoms.extend([WANTS_BYTES, NO_DECODE].concat());
    }
    symptoms
}
