use recoat_sdk::prelude::*;
use recoat_sdk::python::Str;

use super::boundaries::Boundary;
use super::expectations::{is_asserted, is_binary_text};
use super::guess_boundary::suits_bytes;
use super::strings::{LATIN_1, decode};

rule! {
    /// Finds a constant that a test spells in hexadecimal, where other tests spell theirs with escapes.
    ///
    /// In Python 2, `"\x00\xff"` and `unhexlify("00ff")` were the same native string. Now one is text and the
    /// other bytes, so no code can satisfy both. The fix keeps the second a native string, as in
    /// `unhexlify("00ff").decode("latin-1")`.
    id: "binary-constant",
    risk: "If the code under test is ported to return bytes, this and the escaped constants must all become bytes.",
    kinds: &["call"],
    triggers: &["fromhex", "unhexlify", "a2b_hex"],
    dialects: &["python2"],
    survey: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Boundary::cast(Some(node).filter(|it| is_asserted(*it))?)?.call;
    let is_hex = RULE.triggers.iter().any(|name| call.callee.text().ends_with(name));
    let is_constant = call.exactly().is_some_and(|[digits]| Str::all(digits).is_some());
    (is_hex && is_constant && is_binary_text() && !suits_bytes(node)).then(|| {
        let fix = decode(Fix::risky("Keep it a native string").required(), node, LATIN_1);
        Finding::new(node, "This constant is now bytes, unlike those that other tests expect").fix(fix)
    })
}
