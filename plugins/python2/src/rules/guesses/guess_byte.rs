use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Precedence, Str};

use super::boundaries::Boundary;
use super::expectations::towards_bytes;
use super::flow::without_ord;
use super::strings::{is_bytes, is_plain, is_slice, may_be_bytes, only_if};
use super::symptoms::{ITEM, SHOWN, SILENT, WANTS_TEXT};

rule! {
    /// Guesses that code meets bytes where it takes a string apart or asks for its type.
    ///
    /// An item of bytes is an integer, not a string of length one, and `str` neither matches nor decodes bytes.
    ///
    /// ```python2
    /// def version(header):
    ///     return ord(header[0]) >> 4
    /// ```
    ///
    /// ```python
    /// def version(header):
    ///     return header[0] >> 4
    /// ```
    id: "guess-byte",
    risk: "Callers that no test stands for may still pass text.",
    kinds: &["call", "subscript"],
    dialects: &["python2"],
    on_failure: true,
    survey: true,
}

fn check(node: Node) -> Option<Finding> {
    let fixes = match Call::cast(node) {
        Some(call) => match call.callee.builtin()? {
            "ord" => ordinal(call)?,
            "isinstance" => type_test(call)?,
            "str" => vec![conversion(call)?],
            _ => return None,
        },
        None => vec![item(node)?],
    };
    Some(Finding::new(node, "This may meet bytes").fixes(fixes))
}

fn ordinal(call: Call) -> Option<Vec<Fix>> {
    let [item] =
        call.exactly().filter(|[it]| may_be_bytes(*it) && !is_slice(*it) && !call.node.has_comment())?;
    let guess = |title: &str| Fix::speculative(title).symptoms(towards_bytes(&["but int found"]));
    let mut fixes = Vec::new();
    if Precedence::of(item) == Precedence::Atom && !item.is("call") {
        fixes.push(without_ord(guess("Use the byte as it is"), call, item));
    }
    if is_plain(item) {
        fixes.push(only_if(guess("Use `ord` only on text"), call.node, item, "str", item.into()));
    }
    fixes.extend(as_slice(guess("Take a slice of one"), item));
    Some(fixes).filter(|it| !it.is_empty())
}

/// For `data[i]` where a string is expected.
fn item(node: Node) -> Option<Fix> {
    let data = node.field("value").filter(|it| may_be_bytes(*it) && !node.is_target())?;
    let parent = node.parent()?;
    let is_compared = parent.is("comparison_operator")
        && parent.parts().filter_map(Str::cast).any(|it| it.is_bytes() || is_bytes(data));
    let is_joined = parent.field("operator").is_some_and(|it| it.text().starts_with('+'));
    let symptoms = match is_compared {
        true => [ITEM, SILENT].concat(),
        false if is_joined || Boundary::taking(node).is_some() => ITEM.to_vec(),
        false => return None,
    };
    as_slice(Fix::speculative("Take a slice of one").symptoms(&symptoms), node)
}

fn as_slice(fix: Fix, item: Node) -> Option<Fix> {
    let index = item.of_kind("subscript")?.field("subscript")?;
    let end = match index.text().parse::<i32>() {
        Ok(-1) => String::new(),
        Ok(number) => (i64::from(number) + 1).to_string(),
        Err(_) if is_plain(index) => format!("{} + 1", index.text()),
        Err(_) => return None,
    };
    Some(fix.insert_after(index, format!(":{end}")))
}

fn type_test(call: Call) -> Option<Vec<Fix>> {
    let [subject, class] = call.exactly().filter(|[_, class]| class.is_builtin("str"))?;
    let both = Fix::speculative("Accept bytes too").wrap(class, "(", code![", ", builtin("bytes"), ")"]);
    // Two tests of one value for `str` were once for its two kinds.
    let mut tests = call.node.scope().subtree().filter_map(Call::cast).filter(|it| it.node != call.node);
    let has_twin = tests.any(|it| it.node.text() == call.node.text());
    let calls = |region: Node, name: &str| {
        let mut methods = region.subtree().filter_map(Method::cast);
        methods.any(|it| it.name.text() == name && it.receiver.text() == subject.text())
    };
    let statement = call.node.statement()?;
    let branch = call.node.parent().and_then(|it| it.field("consequence"));
    // Bytes cannot be encoded, so such a branch is right to ask for text.
    if branch.is_some_and(|branch| calls(branch, "encode") && !calls(branch, "decode")) {
        return None;
    }
    let converts = calls(statement, "encode") || calls(statement, "decode");
    let mut fixes = vec![both.symptoms(&[WANTS_TEXT, SHOWN].concat())];
    if has_twin || converts {
        let symptoms = [WANTS_TEXT, SHOWN, SILENT, &["no attribute 'decode'", "decoding str"]].concat();
        fixes.insert(
            0,
            Fix::speculative("Test for `bytes`").replace(class, builtin("bytes")).symptoms(&symptoms),
        );
    }
    Some(fixes)
}

/// For `str(data)`, which gives the `repr` of bytes.
fn conversion(call: Call) -> Option<Fix> {
    let [value] = call.exactly().filter(|[it]| is_plain(*it) && may_be_bytes(*it))?;
    let fix = Fix::speculative("Decode bytes").symptoms(&["\"b'", "'b\\'", ">b'"]);
    let needed = Precedence::Conditional.needs_parentheses_at(call.node);
    let test = code![" if ", builtin("isinstance"), "(", value, ", ", builtin("bytes"), ") else "];
    let before = code![if needed { "(" } else { "" }, value, ".decode()", test];
    Some(if needed { fix.wrap(call.node, before, ")") } else { fix.insert_before(call.node, before) })
}
