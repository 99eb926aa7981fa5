use recoat_sdk::prelude::*;
use recoat_sdk::python::Method;

use super::flow::MATCHING;
use super::numbers::operation;
use super::strings::{Kind, decode, encode, encodings, may_be_bytes, may_be_text};
use super::symptoms::{MIXED, WANTS_BYTES, WANTS_TEXT};
use crate::seen::{STRINGS, was_sometimes};

rule! {
    /// Guesses that text and bytes meet in one operation, and converts one of them there.
    ///
    /// It is the last resort, and is tried only on the very line that raised. One side must be plainly bytes, or
    /// have been a string when the tests ran on Python 2.
    ///
    /// ```python2
    /// import codecs
    ///
    /// def marked(document):
    ///     return codecs.BOM_UTF8 + document
    /// ```
    ///
    /// ```python
    /// import codecs
    ///
    /// def marked(document):
    ///     return codecs.BOM_UTF8 + document.encode("utf-8")
    /// ```
    id: "guess-operand",
    risk: "Callers that no test stands for may pass the other type, and tests of ASCII cannot tell encodings apart.",
    kinds: &["binary_operator", "augmented_assignment", "comparison_operator", "call"],
    dialects: &["python2"],
    on_failure: true,
}

/// Taking the bytes away where they are made gives a better patch than converting them wherever they arrive.
const LAST_RESORT: f64 = 0.1;

fn check(node: Node) -> Option<Finding> {
    let sides = operands(node)?;
    let is_bytes = |side: &Node| matches!(Kind::of(*side), Some(Kind::Raw | Kind::Encoded));
    let meets_bytes = sides.iter().any(is_bytes);
    if !meets_bytes && !sides.iter().any(|side| !side.is("string") && was_sometimes(*side, STRINGS)) {
        return None;
    }
    let guess = |verb: &str, encoding: &str| {
        let fix =
            Fix::speculative(format!("{verb} one side as {encoding}")).where_raised().likelihood(LAST_RESORT);
        fix.symptoms(&[MIXED, WANTS_BYTES, WANTS_TEXT].concat())
    };
    let [likely, other] = encodings(node);
    let open = || sides.into_iter().filter(|side| !side.is_target() && !side.has_comment());
    // A literal is left to the guess that makes all that it meets bytes.
    let texts = open().filter(|side| may_be_text(*side) && (meets_bytes || !side.is("string")));
    let mut fixes: Vec<Fix> = texts.map(|side| encode(guess("Encode", likely), side, likely)).collect();
    for encoding in [likely, other] {
        let data = open().filter(|side| is_bytes(side) || (may_be_bytes(*side) && !meets_bytes));
        fixes.extend(data.map(|side| decode(guess("Decode", encoding), side, encoding)));
    }
    (!fixes.is_empty()).then(|| Finding::new(node, "Text and bytes may meet here").fixes(fixes))
}

/// The two expressions that must be of one kind.
fn operands(node: Node) -> Option<[Node; 2]> {
    if let Some((left, operator, right)) = operation(node) {
        return (operator == "+").then_some([left, right]);
    }
    if node.is("comparison_operator") {
        let is_search = matches!(node.field("operators")?.kind(), "in" | "not in");
        return node.parts().collect::<Vec<_>>().try_into().ok().filter(|_| is_search);
    }
    let method = Method::cast(node).filter(|method| MATCHING.contains(&method.name.text()))?;
    let arguments = method.call.positional();
    match method.name.text() {
        "join" => None,
        _ if method.receiver.means("re") => Some([*arguments.first()?, *arguments.last()?]),
        "sub" => Some([method.receiver, *arguments.get(1)?]),
        _ => Some([method.receiver, *arguments.first()?]),
    }
}
