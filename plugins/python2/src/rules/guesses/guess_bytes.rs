use recoat_sdk::prelude::*;
use recoat_sdk::python::{Method, Str};

use super::boundaries::Boundary;
use super::expectations::towards_bytes;
use super::flow::{Flows, to_bytes};
use super::guess_boundary::suits_bytes;
use super::strings::{Kind, LATIN_1, READING, decode, is_bytes};
use super::symptoms::{ITEM, MIXED, NO_DECODE, SHOWN, SILENT, WANTS_BYTES, WANTS_TEXT};
use crate::seen::was_sometimes;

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
    survey: true,
}

/// Bytes that reach such a set were more likely made needlessly somewhere else.
const ONLY_MET_TEXT: f64 = 0.1;

fn check(module: Node) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in Flows::new(module).sets() {
        let is_encoded = set.iter().any(|it| it.is("call") && Kind::of(*it) == Some(Kind::Encoded));
        let likelihood = if was_only_text(&set) { ONLY_MET_TEXT } else { 1.0 };
        let guess = |title, symptoms: &[&str]| {
            Fix::speculative(title).likelihood(likelihood).symptoms(if is_encoded {
                symptoms
            } else {
                towards_bytes(symptoms)
            })
        };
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
            let whole = convert(guess("Make these strings bytes", &symptoms(&set)), &members);
            let mut fixes: Vec<Fix> = [whole].into_iter().chain(decoded_at_sources(&set)).collect();
            if is_encoded && !set.iter().any(needs_bytes) && set.iter().any(is_encoding) {
                fixes.reverse();
            }
            findings.push(finding(*first).fixes(fixes));
        }
        // A variable may hold bytes at first and text later, so each statement is also tried alone.
        let meets = |it: &Node| it.fills("assignment", "right").is_none();
        let met: Vec<Node> = members.iter().copied().filter(meets).collect();
        let statements = met.chunk_by(|a, b| a.statement() == b.statement());
        for part in statements.filter(|it| !is_whole || it.len() < members.len()) {
            let fix = convert(guess("Make this bytes", MIXED), part);
            findings.extend(part[0].parent().map(|at| finding(at).fix(fix)));
        }
    }
    findings
}

/// Whether a member of a set can bring in or pass on a value.
fn is_open(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "attribute" | "call")
}

/// Whether the tests passed strings through a set on Python 2, and nothing there shows that they were data.
fn was_only_text(set: &[Node]) -> bool {
    let open = || set.iter().filter(|member| is_open(**member));
    !set.iter().any(|member| is_source(member) || needs_bytes(member))
        && open().any(|member| was_sometimes(*member, &["str", "unicode"]))
}

fn is_encoding(node: &Node) -> bool {
    Method::cast(*node).is_some_and(|it| it.name.text() == "encode") && is_bytes(*node)
}

fn is_source(node: &Node) -> bool {
    is_encoding(node)
        || Boundary::cast(*node).is_some_and(|it| it.gives_bytes)
        || Method::cast(*node).is_some_and(|it| READING.contains(&it.name.text()))
}

/// Whether a member is binary data, or goes where only bytes will do.
fn needs_bytes(node: &Node) -> bool {
    match Str::cast(*node) {
        Some(literal) => literal.body().contains("\\x") || literal.body().contains("\\0"),
        None => {
            is_open(*node)
                && (Boundary::taking(*node).is_some()
                    || was_sometimes(*node, &["bytes"])
                    || Method::of_receiver(*node).is_some_and(|it| it.name.text() == "decode"))
        }
    }
}

/// The opposite guess, for the search to fall back on if the bytes get too far.
fn decoded_at_sources(set: &[Node]) -> Option<Fix> {
    let sources: Vec<Node> =
        set.iter().copied().filter(|it| is_source(it) && !suits_bytes(*it) && !it.has_comment()).collect();
    let symptoms = [WANTS_TEXT, SHOWN, if sources.iter().any(is_encoding) { MIXED } else { &[] }].concat();
    let fix = Fix::speculative("Use text for the bytes that meet these strings").symptoms(&symptoms);
    let to_text = |fix: Fix, source: &Node| match Method::cast(*source).filter(|_| is_encoding(source)) {
        Some(method) => match method.call.positional()[..] {
            [encoding, _] => fix.insert_after(*source, code![".decode(", encoding, ")"]),
            _ => fix.delete(Span::new(method.receiver.end(), source.end())),
        },
        None => decode(fix, *source, LATIN_1),
    };
    (!sources.is_empty()).then(|| sources.iter().fold(fix, to_text))
}

fn symptoms(set: &[Node]) -> Vec<&'static str> {
    let mut symptoms = MIXED.to_vec();
    if set.iter().any(is_source) {
        // A comparison that is quietly false can end in any exception.
        symptoms.extend([ITEM, SILENT, &["ValueError", "Timeout"]].concat());
    }
    if set.iter().any(needs_bytes) {
        symptoms.extend([WANTS_BYTES, NO_DECODE].concat());
    }
    symptoms
}
