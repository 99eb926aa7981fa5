use recoat_sdk::prelude::*;
use recoat_sdk::python::Str;

use super::boundaries::Boundary;
use super::expectations::{is_asserted, is_binary_text};
use super::guess_boundary::suits_bytes;

rule! {
    /// Finds a constant that a test spells in hexadecimal, where other tests spell theirs with escapes.
    ///
    /// In Python 2, `"\x00\xff"` and `unhexlify("00ff")` were the same native string. Now one is text and the
    /// other bytes, so no code can satisfy both. There is no fix, because only a person may change what a
    /// test expects.
    ///
    /// ```python2
    /// # file: test_pack.py
    /// def test_pack():
    ///     assert pack(0) == "\x00\x00"
    ///     assert pack(255) == "\x00\xff"
    ///     assert pack(256) == bytes.fromhex("0100")
    /// ```
    id: "binary-constant",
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
        Finding::new(node, "This constant is now bytes, unlike those that other tests expect")
            .advice("Write the escaped constants as bytes too, and have the code under test return bytes.")
    })
}
